import { auditAndTell, reportBucket } from '../src/guard/audit.ts';
import { deployedRuntime } from '../src/guard/deployed.ts';
import { lambda } from '../src/guard/lambda.ts';
import { setting } from '../src/guard/names.ts';

const runtime = deployedRuntime();
const keep = reportBucket(setting('reportBucket'), runtime.aws);

export const handler = lambda((payload: unknown) => auditAndTell(runtime, keep, payload));
