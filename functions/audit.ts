import { auditAndTell, reportBucket } from '../src/guard/audit.ts';
import { deployedRuntime } from '../src/guard/deployed.ts';
import { lambda, withSelfTest } from '../src/guard/lambda.ts';
import { setting } from '../src/guard/names.ts';
import { tryAuditTargets, tryReads } from '../src/guard/self-check.ts';

const runtime = deployedRuntime();
const keep = reportBucket(setting('reportBucket'), runtime.aws);

export const handler = withSelfTest(
  lambda((payload: unknown) => auditAndTell(runtime, keep, payload)),
  () => tryReads(runtime, tryAuditTargets),
);
