import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { accountWith, duplicate, groupId, leftover, protocolChange } from '../support/guard/applies.ts';
import type { CloudRequest } from '../support/guard/cloud.ts';
import { down, guardForTest, outage } from '../support/guard/for-test.ts';

const group = groupId();
const opened = ['opened revoke-wrong-protocol'];

test('events that are repeated, at once or a day later, make one message', async () => {
  const guard = await guardForTest();
  const records = protocolChange(guard.now());
  guard.send(...records, ...records);
  await guard.run(86_400);
  const reads = guard.ec2.requests.length;
  guard.send(...records);
  await guard.sweep();
  expect(guard.told()).toEqual(opened);
  expect(guard.ec2.requests).toHaveLength(2 * reads);
});

test.each([
  ['out of order', 5],
  ['an hour late', 3600],
])('a failure that comes %s is still diagnosed', async (_, delay) => {
  const guard = await guardForTest();
  const [failure, success] = protocolChange(guard.now());
  guard.send(success);
  await guard.run(delay);
  guard.send(failure);
  await guard.run(90);
  expect(guard.told()).toEqual(opened);
});

test.each(['events', 'diagnose'])(
  'a poison message on the %s queue is the only dead letter of its batch',
  async (queue) => {
    const guard = await guardForTest({ config: { settleSeconds: 0 } });
    guard.cloud.enqueue(queue, '{"secret": canary');
    guard.cloud.enqueue(queue, '[]');
    guard.send(...protocolChange(guard.now()));
    await guard.run(30);
    expect(guard.told()).toEqual(opened);
    await guard.run(1200);
    expect(guard.cloud.queues.dead.map(({ body }) => body)).toEqual(['{"secret": canary', '[]']);
    expect(guard.metric('MessageFailures')).toBe(10);
    expect(guard.output()).not.toContain('canary');
  },
);

test('a history that cannot be read holds up no other', async () => {
  const guard = await guardForTest();
  guard.cloud.fault = ({ action, body }) => (action === 'Query' && body.includes(groupId(2)) ? outage : undefined);
  guard.send(...protocolChange(guard.now()), duplicate(guard.now(), groupId(2)));
  await guard.run(90);
  expect(guard.told()).toEqual(opened);
  await guard.run(1200);
  expect(guard.cloud.queues.dead.map(({ body }) => JSON.parse(body))).toEqual([{ history: groupId(2) }]);
});

test('throttling by EC2 is waited out', async () => {
  const guard = await guardForTest({ env: { AWS_MAX_ATTEMPTS: '' } });
  guard.ec2.fault = () => (guard.ec2.requests.length <= 2 ? { code: 'RequestLimitExceeded' } : undefined);
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  expect(guard.told()).toEqual(opened);
});

test('after throttling that outlasts every retry, the sweep brings the finding', async () => {
  const guard = await guardForTest();
  guard.ec2.fault = () => ({ code: 'RequestLimitExceeded' });
  guard.send(...protocolChange(guard.now()));
  await guard.run(3600);
  expect([guard.told(), guard.cloud.queues.dead.length]).toEqual([[], 1]);
  guard.ec2.fault = undefined;
  await guard.sweep();
  await guard.run(0);
  expect(guard.told()).toEqual(opened);
});

test('a stale read that lacks the group is made up for by a second look', async () => {
  const guard = await guardForTest({ account: accountWith({}) });
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  guard.ec2.data = accountWith({ [group]: leftover });
  await guard.run(330);
  expect(guard.told().slice(1).sort()).toEqual([...opened, 'resolved unexplained-failure']);
  expect(guard.cloud.published.find(({ kind }) => kind === 'resolved').reason).toBe('replaced');
});

test('a failure on a group that was deleted meanwhile arrives, and is then resolved', async () => {
  const guard = await guardForTest({ account: accountWith({}) });
  guard.send(duplicate(guard.now()));
  await guard.sweep(3);
  expect(guard.cloud.published).toMatchObject([{ kind: 'opened' }, { kind: 'resolved', reason: 'deleted' }]);
  expect(guard.cloud.published[0].finding.doubts.join()).toContain('may have been deleted');
});

test('two invocations on one resource make one look, and send one message', async () => {
  const guard = await guardForTest();
  guard.batchSize = 1;
  guard.send(...protocolChange(guard.now()));
  await guard.run(0);
  guard.cloud.queues.diagnose = [];
  for (const _ of [1, 2]) guard.cloud.enqueue('diagnose', JSON.stringify({ history: group }));
  guard.setClock(guard.now() + 70_000);
  await guard.run(600);
  expect(guard.told()).toEqual(opened);
  expect(guard.cloud.bus).toHaveLength(1);
  expect(guard.ec2.requests.filter(({ action }) => action === 'DescribeSecurityGroups')).toHaveLength(1);
});

test('when DynamoDB stays down, the events wait as dead letters', async () => {
  const guard = await guardForTest();
  guard.cloud.fault = down('dynamodb');
  guard.send(...protocolChange(guard.now()));
  await guard.run(900);
  expect(guard.cloud.queues.dead).toHaveLength(2);
});

/** Plays the story on a new group each time, with a fault at its first request, then its second, and so on to the end. */
async function withFaultAtEachStep(strike) {
  const guard = await guardForTest({ config: { notify: { eventBridge: { routes: [{ severity: 'critical' }] } } } });
  const outcomes = [];
  for (let step = 1; ; step++) {
    const id = groupId(step);
    let struck: CloudRequest;
    let left = step;
    guard.ec2.data = accountWith({ [id]: leftover });
    guard.cloud.fault = (request, carryOut) => {
      if (--left !== 0) return undefined;
      struck = request;
      return strike(guard, carryOut);
    };
    guard.send(...protocolChange(guard.now(), id));
    await guard.run(900);
    guard.cloud.fault = undefined;
    if (!struck) return outcomes;
    const alerts = guard.cloud.published.filter(({ finding }) => finding.resource.id === id).length;
    outcomes.push({ step: struck.action, alerts, dead: guard.cloud.queues.dead.length });
  }
}

/** One alert at every step, but two at the step that lies this far after the sending. */
function onceExceptAt(distance, outcomes) {
  const sending = outcomes.findIndex(({ step }) => step === 'Publish');
  expect(outcomes.slice(sending, sending + 2).map(({ step }) => step)).toEqual(['Publish', 'PutItem']);
  return outcomes.map(({ step }, index) => ({ step, alerts: index === sending + distance ? 2 : 1, dead: 0 }));
}

test('whichever call fails, the finding arrives, and twice only if its sending could not be noted', async () => {
  const outcomes = await withFaultAtEachStep(() => outage);
  expect(outcomes).toEqual(onceExceptAt(1, outcomes));
}, 180_000);

test('wherever the function dies, the finding arrives, and twice only if its sending was not yet noted', async () => {
  const outcomes = await withFaultAtEachStep(async (guard, carryOut) => {
    await carryOut();
    await guard.kill();
    return 'reset';
  });
  expect(outcomes).toEqual(onceExceptAt(0, outcomes));
}, 180_000);

test('a handler that throws fails its invocation, which is what the alarm counts', async () => {
  const guard = await guardForTest();
  guard.cloud.fault = down('dynamodb');
  const Records = [{ messageId: '1', body: '{"deliver": true}' }];
  await expect(guard.invoke('diagnose', { Records })).rejects.toThrow();
});

test('a handler that runs out of time gives no answer of its own, so that Lambda counts and stops it', async () => {
  const guard = await guardForTest({ env: { REMAINING_MS: '20' } });
  guard.cloud.fault = () => setTimeout(100);
  const Records = [{ messageId: '1', body: JSON.stringify(duplicate(guard.now())) }];
  expect(await guard.invoke('record', { Records })).toEqual({ batchItemFailures: [] });
  expect(guard.cloud.queues.diagnose).toHaveLength(1);
});

test('timers carry no trace, so Lambda does not take them for a loop', async () => {
  const env = { AWS_LAMBDA_FUNCTION_NAME: 'tfmedic', _X_AMZN_TRACE_ID: 'Root=1-1;Lineage=1:a:0' };
  const guard = await guardForTest({ env });
  guard.send(...protocolChange(guard.now()));
  await guard.run(0);
  const traced = guard.cloud.requests.map(({ service, headers }) => `${service} ${'x-amzn-trace-id' in headers}`);
  expect(new Set(traced)).toEqual(new Set(['dynamodb true', 'sqs false']));
});
