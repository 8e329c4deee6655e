import { tried } from '../src/guard/checks.ts';
import { deployedCore, queueLambda, withSelfTest } from '../src/guard/lambda.ts';
import { record } from '../src/guard/record.ts';

const core = deployedCore();

export const handler = withSelfTest(
  queueLambda((events) => record(core, events)),
  async () => ({ checks: await tried('table', () => core.store.get({ partition: 'due', key: 'vpn' })) }),
);
