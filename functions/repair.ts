import { setTimeout as wait } from 'node:timers/promises';
import type { Context, SQSEvent } from 'aws-lambda';
import { describeError } from '../src/aws/errors.ts';
import { deployedRuntime } from '../src/guard/deployed.ts';
import { lambda, queueLambda, withSelfTest } from '../src/guard/lambda.ts';
import { tryEventHistory, tryReads } from '../src/guard/self-check.ts';
import type { RepairContext } from '../src/repair/context.ts';
import { repairStored, roundOf, storedCalls } from '../src/repair/duties.ts';
import { announce, type Outcome, withoutSensitive } from '../src/repair/outcome.ts';
import { ec2Writer } from '../src/repair/requests.ts';

const runtime = deployedRuntime();
const { config, aws, store, sources, channels, log, count } = runtime;

const context: RepairContext = {
  actor: 'guard',
  config,
  region: aws.region,
  store,
  account: sources.account,
  states: async (resources) => (await runtime.index()).about(resources),
  calls: (resource) => storedCalls(store, resource),
  write: ec2Writer(aws),
  wait,
};

async function tell(made: Outcome[]): Promise<void> {
  if (made.length === 0) return;
  const states = await context.states(made.map(({ resource }) => resource));
  const outcomes = made.map((outcome) => withoutSensitive(outcome, states));
  for (const { outcome, resource, repair, text } of outcomes) log.info(text, { outcome, resource, repair });
  const [failure] = await announce(outcomes, channels, store);
  if (!failure) return;
  count('DeliveryFailures');
  throw new Error(`A notice was not delivered: ${describeError(failure)}`);
}

const onFindings = queueLambda((bodies) =>
  Promise.allSettled(
    bodies.map(async (body) => tell(await repairStored(JSON.parse(body).finding, context, sources.history))),
  ),
);

const onSchedule = lambda(async () => {
  const failures: string[] = [];
  for (const duty of await roundOf(context, sources.history))
    await duty()
      .then(tell)
      .catch((error) => failures.push(describeError(error)));
  if (failures.length > 0) throw new Error(failures.join('\n'));
});

export const handler = withSelfTest(
  (event: SQSEvent | object, lambdaContext: Context): unknown =>
    'Records' in event ? onFindings(event, lambdaContext) : onSchedule(event, lambdaContext),
  () => tryReads(runtime, tryEventHistory),
);
