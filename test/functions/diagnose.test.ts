import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import {
  accountWith,
  authorize,
  byAlice,
  duplicate,
  failing,
  groupId,
  leftover,
  protocolChange,
  revoke,
  stateWith,
  trailRecord,
} from '../support/guard/applies.ts';
import { down, guardForTest, stateKey } from '../support/guard/for-test.ts';

const group = groupId();
const opened = ['opened revoke-wrong-protocol'];

test('a failed revoke is published within 90 seconds, with its event and request ids', async () => {
  const guard = await guardForTest();
  const records = protocolChange(guard.now());
  guard.send(...records);
  await guard.run(50);
  expect(guard.told()).toEqual([]);
  await guard.run(40);
  expect(guard.told()).toEqual(opened);
  expect(guard.cloud.published[0]).toMatchObject({ eventId: records[0].eventID, requestId: records[0].requestID });
  expect(guard.cloud.bus).toHaveLength(1);
  expect([guard.metric('CallsRecorded'), guard.metric('FindingsOpened')]).toEqual([2, 1]);
});

test('a long apply does not hold up its failure, and costs at most 3 EC2 calls', async () => {
  const guard = await guardForTest();
  const start = guard.now();
  guard.send(...protocolChange(start));
  for (const step of range(30)) {
    await guard.run(10);
    guard.send(...range(10).map((n) => authorize(guard.now(), group, `tcp ${1000 + 10 * step + n}`)));
  }
  await guard.run(900);
  expect(guard.told()).toEqual(opened);
  expect(guard.cloud.published[0].at - start).toBeLessThan(105_000);
  expect(guard.ec2.requests.length).toBeLessThanOrEqual(3);
});

test("normal errors, healthy calls, other events and the guard's own calls cost no EC2 call", async () => {
  const guard = await guardForTest();
  guard.send(...protocolChange(guard.now()));
  await guard.run(3600);
  guard.ec2.requests.length = 0;
  const now = guard.now();
  guard.send(
    authorize(now, group, 'tcp 80', failing('RequestLimitExceeded')),
    authorize(now, group, 'tcp 80'),
    trailRecord('RunInstances', now, {}),
    revoke(now, groupId(2), 'tcp 80', { ...failing('InvalidPermission.NotFound'), userAgent: 'aws-sdk-js/3 tfmedic' }),
  );
  await guard.run(3600);
  expect(guard.ec2.requests).toEqual([]);
  expect(guard.told()).toEqual(opened);
  expect(guard.metric('CallsRecorded')).toBe(5);
});

test('groups that are due together share one read', async () => {
  const groups = range(1, 5).map(groupId);
  const guard = await guardForTest({ account: accountWith(Object.fromEntries(groups.map((id) => [id, leftover]))) });
  guard.send(...groups.flatMap((id) => protocolChange(guard.now(), id)));
  await guard.run(0);
  guard.setClock(guard.now() + 70_000);
  await guard.run(0);
  expect(guard.cloud.published.map(({ finding }) => finding.resource.id).sort()).toEqual(groups);
  expect(guard.ec2.requests.length).toBeLessThanOrEqual(3);
});

const lock = (guard) => guard.cloud.objects.set(`${stateKey}.tflock`, JSON.stringify({ ID: '1', Who: 'ci' }));

test('while the state is locked it waits, and then judges by what the apply wrote', async () => {
  const guard = await guardForTest({ state: { [group]: ['tcp 53'] } });
  lock(guard);
  guard.send(...protocolChange(guard.now()));
  await guard.run(300);
  expect(guard.ec2.requests).toEqual([]);
  guard.cloud.objects.delete(`${stateKey}.tflock`);
  guard.cloud.objects.set(stateKey, stateWith({ [group]: ['udp 53'] }));
  await guard.run(40);
  expect(guard.told()).toEqual(opened);
  expect(guard.cloud.published[0].finding.addresses).toEqual(['aws_security_group_rule.udp_53_0001']);
});

test('a lock that is never released holds a finding up for ten minutes only', async () => {
  const guard = await guardForTest({ state: { [group]: ['udp 53'] } });
  lock(guard);
  guard.send(...protocolChange(guard.now()));
  await guard.run(660);
  expect(guard.told()).toEqual(opened);
});

const enable = (time, more) =>
  trailRecord('EnableVgwRoutePropagation', time, { routeTableId: 'rtb-01', gatewayId: 'vgw-01' }, more);
const unattached = {
  RouteTables: [{ RouteTableId: 'rtb-01', VpcId: 'vpc-1' }],
  VpnGateways: [{ VpnGatewayId: 'vgw-01' }],
};

test.each([
  ['raises it when no later event comes', [], ['opened gateway-not-attached']],
  ['drops it when a retry passes', [enable], []],
])('it looks again at a failure that is still being retried, and %s', async (_, later, told) => {
  const guard = await guardForTest({ account: unattached });
  guard.send(enable(guard.now(), failing('Gateway.NotAttached')));
  await guard.run(80);
  expect(guard.told()).toEqual([]);
  guard.send(...later.map((call) => call(guard.now())));
  await guard.run(600);
  expect(guard.told()).toEqual(told);
});

const heldByLambda = {
  ...accountWith({ [group]: [] }),
  NetworkInterfaces: [{ NetworkInterfaceId: 'eni-01', InterfaceType: 'lambda', Groups: [{ GroupId: group }] }],
};

test("fifteen minutes of the provider's retries cost a read every five minutes, not one each", async () => {
  const guard = await guardForTest({ account: heldByLambda });
  for (const _ of range(90)) {
    guard.send(trailRecord('DeleteSecurityGroup', guard.now(), { groupId: group }, failing('DependencyViolation')));
    await guard.run(10);
  }
  await guard.run(300);
  expect(guard.told()).toEqual(['opened group-held-by-interface']);
  expect(guard.ec2.requests.filter(({ action }) => action === 'DescribeNetworkInterfaces').length).toBeLessThanOrEqual(
    6,
  );
});

test('a duplicate that was fixed by an import does not come back as another cause', async () => {
  const account = accountWith({ [group]: ['tcp 22', 'tcp 80'] });
  const guard = await guardForTest({ account, state: { [group]: ['tcp 80'] } });
  guard.send(duplicate(guard.now()));
  await guard.run(90);
  guard.cloud.objects.set(stateKey, stateWith({ [group]: ['tcp 22', 'tcp 80'] }));
  guard.send(revoke(guard.now(), group, 'tcp 8080'));
  await guard.sweep(3);
  expect(guard.told()).toEqual(['opened rule-exists-outside-state', 'resolved rule-exists-outside-state']);
});

test('calls that were judged while a state was unreadable get another look once it is readable', async () => {
  const guard = await guardForTest({ state: { [group]: ['tcp 53', 'udp 53', 'tcp 22'] } });
  guard.cloud.fault = down('s3');
  guard.send(revoke(guard.now(), group, 'tcp 22'));
  await guard.run(90);
  expect(guard.told()).toEqual([]);
  expect(guard.metric('UnreadableStates')).toBe(1);
  guard.cloud.fault = undefined;
  await guard.run(7200);
  await guard.sweep();
  expect(guard.cloud.published.map(({ finding }) => finding.addresses)).toEqual([
    ['aws_security_group_rule.tcp_22_0001'],
  ]);
});

test('CloudTrail tells who made a rule before the guard was there, and the sweep does not ask again', async () => {
  const guard = await guardForTest({ account: accountWith({ [group]: ['tcp 22'] }) });
  guard.cloud.trail.push(authorize(guard.now() - 86_400_000, group, 'tcp 22', byAlice));
  guard.send(duplicate(guard.now()));
  await guard.sweep(3);
  expect(guard.told()).toEqual(['opened rule-exists-outside-state']);
  expect(JSON.stringify(guard.cloud.published)).toContain('alice');
  expect(guard.cloud.requests.filter(({ action }) => action === 'LookupEvents')).toHaveLength(1);
});

const suppress = [{ resource: group, reason: 'known', until: '2999-01-01' }];

test.each([
  ['is handed to repair', { repair: { mode: 'dry-run' } }, 1],
  ['is not when repair is off', {}, 0],
  ['is not when it is suppressed', { repair: { mode: 'auto' }, suppress }, 0],
])('a finding with a remedy %s', async (_, config, times) => {
  const guard = await guardForTest({ config });
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  const [{ sk }] = (await guard.cloud.table.rows()).filter(({ pk }) => pk.S === 'findings');
  expect(guard.cloud.queues.repair.map(({ body }) => JSON.parse(body))).toEqual(Array(times).fill({ finding: sk.S }));
});
