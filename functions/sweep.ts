import { deployedRuntime } from '../src/guard/deployed.ts';
import { lambda, withSelfTest } from '../src/guard/lambda.ts';
import { selfCheck, tryEventHistory, tryReads } from '../src/guard/self-check.ts';
import { sweep } from '../src/guard/sweep.ts';

const runtime = deployedRuntime();

/** `tfmedic doctor` invokes it with `check`, to test the states and channels with this function's rights. */
export const handler = withSelfTest(
  lambda(async ({ check }: { check?: boolean }) => (check ? selfCheck(runtime) : sweep(runtime))),
  () => tryReads(runtime, tryEventHistory),
);
