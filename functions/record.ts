import { deployedCore, queueLambda } from '../src/guard/lambda.ts';
import { record } from '../src/guard/record.ts';

const core = deployedCore();

export const handler = queueLambda((events) => record(core, events));
