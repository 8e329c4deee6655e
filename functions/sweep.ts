import { deployedRuntime } from '../src/guard/deployed.ts';
import { lambda } from '../src/guard/lambda.ts';
import { selfCheck } from '../src/guard/self-check.ts';
import { sweep } from '../src/guard/sweep.ts';

const runtime = deployedRuntime();

/** `tfmedic doctor` invokes it with `check`, to test the states and channels with this function's rights. */
export const handler = lambda(async ({ check }: { check?: boolean }) => (check ? selfCheck(runtime) : sweep(runtime)));
