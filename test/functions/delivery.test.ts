import { range } from 'es-toolkit';
import { expect, test, vi } from 'vitest';
import { isoTime } from '../../src/model/time.ts';
import {
  accountWith,
  authorize,
  duplicate,
  failing,
  groupId,
  leftover,
  protocolChange,
  revoke,
  stateWith,
} from '../support/guard/applies.ts';
import { down, guardForTest, stateKey } from '../support/guard/for-test.ts';

const group = groupId();
const opened = ['opened revoke-wrong-protocol'];
const withSlack = { notify: { slack: [{ webhookSecret: 'secretsmanager:slack' }] } };
const leftovers = (count) => accountWith(Object.fromEntries(range(count).map((n) => [groupId(n), leftover])));

test('a repeat raises the count and sends nothing, and the resolution says so', async () => {
  const guard = await guardForTest({ account: accountWith({ [group]: ['tcp 22'] }), config: withSlack });
  for (const _ of range(3)) {
    guard.send(duplicate(guard.now()));
    await guard.run(3600);
  }
  guard.ec2.data = accountWith({});
  await guard.sweep(3);
  expect(guard.cloud.published).toMatchObject([
    { kind: 'opened', count: 1 },
    { kind: 'resolved', count: 3 },
  ]);
  expect([guard.cloud.slack.length, guard.cloud.bus.length]).toEqual([2, 2]);
});

test('a storm reaches people as one digest, and EventBridge finding by finding', async () => {
  const guard = await guardForTest({ account: leftovers(30) });
  guard.send(...range(30).flatMap((n) => protocolChange(guard.now(), groupId(n))));
  await guard.run(0);
  guard.setClock(guard.now() + 70_000);
  await guard.sweep();
  expect(guard.cloud.published).toMatchObject([{ kind: 'digest', digest: { total: 30 } }]);
  expect(guard.cloud.bus).toHaveLength(30);
});

test('a storm that trickles in gets five messages, and then one a minute', async () => {
  const guard = await guardForTest({ account: leftovers(20) });
  for (const n of range(20)) {
    guard.send(...protocolChange(guard.now(), groupId(n)));
    await guard.run(5);
  }
  await guard.run(200);
  const { published } = guard.cloud;
  expect(published.map(({ kind }) => kind).slice(0, 6)).toEqual([...Array(5).fill('opened'), 'digest']);
  expect(published.length).toBeLessThanOrEqual(8);
  expect(published.flatMap(({ digest, finding }) => digest?.opened ?? finding)).toHaveLength(20);
});

test('a suppressed finding is kept, and sent once its suppression has expired', async () => {
  const suppress = [
    { cause: 'revoke-wrong-protocol', reason: 'known', until: isoTime(Date.now() + 86_400_000).slice(0, 10) },
  ];
  const guard = await guardForTest({ config: { suppress } });
  guard.send(...protocolChange(guard.now()));
  await guard.sweep();
  expect([guard.told(), guard.cloud.bus, guard.metric('OpenFindings')]).toEqual([[], [], 1]);
  await guard.run(2 * 86_400);
  await guard.sweep();
  expect(guard.told()).toEqual(opened);
});

test.each([
  ['sns', [0, 1, 1]],
  ['slack', [1, 0, 1]],
  ['events', [1, 1, 0]],
])('while %s is down the other channels get their message, and it gets its own hours later', async (service, first) => {
  const guard = await guardForTest({ config: withSlack });
  const { published, slack, bus } = guard.cloud;
  const received = () => [published, slack, bus].map(({ length }) => length);
  guard.cloud.fault = down(service);
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  expect(received()).toEqual(first);
  expect(guard.metric('DeliveryFailures')).toBe(1);
  guard.setClock(guard.now() + 3 * 3_600_000);
  await guard.run(0);
  expect(guard.cloud.queues.diagnose).toEqual([]);
  guard.cloud.fault = undefined;
  await guard.sweep(2);
  expect(received()).toEqual([1, 1, 1]);
});

test('a channel that hangs holds up no other', async () => {
  const guard = await guardForTest({ config: withSlack });
  guard.cloud.fault = async ({ service }) =>
    void (service === 'sns' && (await vi.waitUntil(() => guard.cloud.slack.length > 0, { timeout: 10_000 })));
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  expect([guard.told(), guard.metric('DeliveryFailures')]).toEqual([opened, 0]);
});

test('Slack is left alone for as long as its Retry-After says', async () => {
  const guard = await guardForTest({ account: leftovers(2), config: withSlack });
  guard.cloud.fault = down('slack', { status: 429, headers: { 'retry-after': '600' } });
  guard.send(...protocolChange(guard.now(), groupId(0)));
  await guard.run(90);
  guard.cloud.fault = undefined;
  guard.send(...protocolChange(guard.now(), groupId(1)));
  await guard.sweep();
  expect([guard.told().length, guard.cloud.slack.length]).toEqual([2, 0]);
  await guard.run(330);
  expect(guard.cloud.slack).toHaveLength(2);
});

test('a message that Slack refuses does not block the next', async () => {
  const guard = await guardForTest({ account: leftovers(2), config: withSlack });
  guard.cloud.fault = ({ service, body }) =>
    service === 'slack' && body.includes(groupId(0)) ? { status: 400, body: 'invalid_payload' } : undefined;
  guard.send(...range(2).flatMap((n) => protocolChange(guard.now(), groupId(n))));
  await guard.sweep();
  expect(guard.cloud.slack).toHaveLength(1);
  expect(guard.output()).toContain('invalid_payload');
});

const withBot = { notify: { slack: [{ tokenSecret: 'secretsmanager:token', channel: '#infra' }] } };
const mended = accountWith({ [group]: ['udp 53'] });

async function guardWithFinding(config, fault) {
  const guard = await guardForTest({ config });
  guard.cloud.fault = fault;
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  return guard;
}

test('each new entry and each rise in severity is a message, in the thread where there is one', async () => {
  const guard = await guardWithFinding(withBot);
  const nextDay = async (rules, records) => {
    await guard.run(86_400);
    guard.ec2.data = accountWith({ [group]: [...leftover, ...rules] });
    guard.send(...records(guard.now()));
    await guard.sweep(2);
  };
  await guard.redeploy({ ...withBot, states: [`s3://${stateKey}`] });
  guard.cloud.objects.set(stateKey, stateWith({ [group]: ['udp 53', 'udp 22'] }));
  await nextDay(['tcp 22', 'udp 22'], (now) => protocolChange(now, group, 22));
  // The revoke that is sent under the new protocol now hits another resource's rule.
  guard.cloud.objects.set(stateKey, stateWith({ [group]: ['udp 53', 'udp 22', 'udp 80', 'udp 81'] }));
  await nextDay(['tcp 22', 'udp 22', 'tcp 80', 'udp 81'], (now) => [
    revoke(now, group, 'udp 80'),
    authorize(now, group, 'udp 81'),
  ]);
  await nextDay(['udp 22', 'tcp 80', 'udp 81'], () => []);

  const rule = (text) => `ingress ${text} from 10.0.0.0/16`;
  const story = [
    { kind: 'opened', severity: 'high' },
    { kind: 'worsened', severity: 'high', change: { worse: [rule('tcp 22')] } },
    { kind: 'worsened', severity: 'critical', change: { was: 'high' } },
    { kind: 'eased', severity: 'critical', change: { better: [rule('tcp 22')] } },
  ];
  expect([guard.cloud.published, guard.cloud.bus]).toMatchObject([story, story]);
  expect(guard.cloud.slack.filter(({ method }) => method === 'chat.postMessage')).toMatchObject([
    { channel: '#infra' },
    ...[true, true, false].map((reply_broadcast) => ({ thread_ts: '1', reply_broadcast })),
  ]);
});

test('a channel that was down for the whole life of a finding hears of it a day later, and one added since does not', async () => {
  const guard = await guardWithFinding(withSlack, down('slack'));
  guard.ec2.data = mended;
  await guard.sweep(2);
  await guard.run(26 * 3600);
  guard.cloud.fault = undefined;
  const centralTopic = 'arn:aws:sns:us-east-1:123456789012:central';
  await guard.redeploy({ notify: { ...withSlack.notify, sns: { centralTopic } } });
  await guard.sweep(2);
  expect(guard.cloud.slack).toHaveLength(1);
  expect(JSON.stringify(guard.cloud.slack)).toContain('could not be announced here while it was open');
  expect(guard.cloud.central).toEqual([]);
});

test('a channel that is added hears of what is open', async () => {
  const guard = await guardWithFinding();
  await guard.sweep();
  await guard.redeploy(withSlack);
  await guard.sweep();
  expect([guard.told(), guard.cloud.slack.length]).toEqual([opened, 1]);
});

test('a finding that is suppressed after its alert is still resolved', async () => {
  const guard = await guardWithFinding();
  await guard.redeploy({ suppress: [{ resource: group, reason: 'known', until: '2999-01-01' }] });
  guard.ec2.data = mended;
  await guard.sweep(3);
  expect(guard.told()).toEqual([...opened, 'resolved revoke-wrong-protocol']);
});

test.each(['cant_update_message', 'edit_window_closed'])(
  'after %s the resolution is posted all the same',
  async (error) => {
    const refusal = { body: JSON.stringify({ ok: false, error }) };
    const guard = await guardWithFinding(withBot, ({ url }) =>
      url.pathname.endsWith('chat.update') ? refusal : undefined,
    );
    guard.ec2.data = mended;
    await guard.sweep(2);
    expect(guard.cloud.slack.at(-1)).toMatchObject({ thread_ts: '1', text: expect.stringMatching(/^Resolved/) });
    expect(guard.metric('DeliveryFailures')).toBe(0);
  },
);

test('attributes reach a filter by default, and the self-check warns of the format that loses them', async () => {
  const guard = await guardWithFinding();
  expect(guard.cloud.published[0].attributes).toMatchObject({ kind: 'opened', severity: 'high' });
  await guard.redeploy({ notify: { sns: { format: 'plain' } } });
  expect(await guard.invoke('sweep', { check: true })).toContainEqual(
    expect.objectContaining({ name: 'sns', status: 'warning' }),
  );
});

test('a digest holds only what is routed to its channel', async () => {
  const slack = [{ webhookSecret: 'secretsmanager:slack', routes: [{ severity: 'high' }] }];
  const guard = await guardForTest({ account: leftovers(8), config: { notify: { slack } } });
  guard.send(...range(7).flatMap((n) => protocolChange(guard.now(), groupId(n))));
  guard.send(authorize(guard.now(), groupId(7), 'tcp 22', failing('Odd')));
  await guard.run(0);
  guard.setClock(guard.now() + 70_000);
  await guard.run(0);
  expect([guard.cloud.published[0].digest.total, guard.cloud.slack[0].text]).toEqual([8, '7 new findings (7 high)']);
});
