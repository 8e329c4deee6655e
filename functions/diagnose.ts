import { deployedRuntime } from '../src/guard/deployed.ts';
import { queueLambda, withSelfTest } from '../src/guard/lambda.ts';
import { tryEventHistory, tryReads } from '../src/guard/self-check.ts';
import { answerTimers } from '../src/guard/timers.ts';

const runtime = deployedRuntime();

export const handler = withSelfTest(
  queueLambda((timers) => answerTimers(runtime, timers)),
  () => tryReads(runtime, tryEventHistory),
);
