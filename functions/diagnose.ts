import { deployedRuntime } from '../src/guard/deployed.ts';
import { queueLambda } from '../src/guard/lambda.ts';
import { answerTimers } from '../src/guard/look.ts';

const runtime = deployedRuntime();

export const handler = queueLambda((timers) => answerTimers(runtime, timers));
