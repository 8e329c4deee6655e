import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import {
  accountWith,
  authorize,
  failing,
  groupId,
  leftover,
  protocolChange,
  revoke,
  trailRecord,
} from '../support/guard/applies.ts';
import { down, guardForTest } from '../support/guard/for-test.ts';

const group = groupId();
const opened = 'opened revoke-wrong-protocol';
const resolved = 'resolved revoke-wrong-protocol';
const broken = accountWith({ [group]: leftover });
const mended = accountWith({ [group]: ['udp 53'] });

async function guardWithFinding() {
  const guard = await guardForTest();
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  return guard;
}

test('a finding stays open while its problem lasts, is resolved when it is gone, and alerts again on its return', async () => {
  const guard = await guardWithFinding();
  await guard.sweep(3);
  expect(guard.told()).toEqual([opened]);
  guard.ec2.data = mended;
  await guard.sweep(3);
  expect(guard.cloud.published.at(-1)).toMatchObject({ kind: 'resolved', reason: 'gone' });
  guard.ec2.data = broken;
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  expect(guard.told()).toEqual([opened, resolved, opened]);
});

test('stale reads resolve nothing, unless two that are minutes apart agree', async () => {
  const guard = await guardWithFinding();
  for (const account of [mended, broken, accountWith({}), broken, mended]) {
    guard.ec2.data = account;
    await guard.sweep();
    await guard.invoke('sweep');
  }
  expect(guard.told()).toEqual([opened]);
});

test('when EC2 fails, the sweep resolves nothing, still delivers, and fails too', async () => {
  const guard = await guardForTest();
  guard.cloud.fault = down('sns');
  guard.send(...protocolChange(guard.now()));
  await guard.run(1800);
  guard.cloud.fault = undefined;
  guard.ec2.fault = () => ({ code: 'UnauthorizedOperation', status: 403 });
  for (const _ of [1, 2, 3]) await expect(guard.sweep()).rejects.toThrow('Access denied');
  expect(guard.told()).toEqual([opened]);
});

test('a finding that only a state shows stays open while that state is unreadable', async () => {
  const guard = await guardForTest({ state: { [group]: [...leftover, 'tcp 22'] } });
  guard.send(revoke(guard.now(), group, 'tcp 22'));
  await guard.run(600);
  guard.cloud.fault = down('s3');
  await guard.sweep(3);
  expect(guard.cloud.published.map(({ kind }) => kind)).toEqual(['opened']);
});

test('a failure with nothing live to show is closed as unverified when its calls expire, and then everything expires', async () => {
  const guard = await guardForTest();
  guard.send(authorize(guard.now(), group, 'tcp 22', failing('UnauthorizedOperation')));
  await guard.sweep();
  await guard.run(31 * 86_400);
  await guard.sweep(3);
  expect(guard.cloud.published.at(-1)).toMatchObject({ kind: 'resolved', reason: 'expired' });
  const lasting = (await guard.cloud.table.rows()).filter(({ expiresAt }) => !expiresAt);
  expect(lasting.map(({ pk }) => pk.S)).toEqual(['edition']);
});

test('a leftover stays open while it is live, however many newer calls come and however long it takes', async () => {
  const guard = await guardWithFinding();
  const controller = { userAgent: 'elbv2.k8s.aws/v2', userIdentity: { arn: 'arn:aws:sts::1:assumed-role/lb/1' } };
  guard.send(
    ...range(2100).map((n) => (n % 2 ? revoke : authorize)(guard.now() + 10 * n, group, 'tcp 8080', controller)),
  );
  await guard.sweep(4);
  await guard.run(31 * 86_400);
  guard.ec2.data = accountWith({ [group]: [...leftover, 'tcp 80'] });
  await guard.sweep(3);
  expect(guard.told()).toEqual([opened]);
  guard.ec2.data = mended;
  await guard.sweep(2);
  expect(guard.cloud.published.at(-1)).toMatchObject({ kind: 'resolved', reason: 'gone' });
}, 120_000);

test('a sweep in which nothing changed reads no history, no finding and no state', async () => {
  const guard = await guardForTest({ state: { [group]: ['udp 53'] } });
  guard.send(...protocolChange(guard.now()));
  await guard.sweep(2);
  await guard.kill();
  guard.cloud.requests.length = 0;
  await guard.sweep();
  const asked = guard.cloud.requests.map(({ service, body, url }) =>
    service === 's3' ? `list ${url.searchParams.has('list-type')}` : /"S":"([^"]+)"/.exec(body)[1],
  );
  expect(new Set(asked)).toEqual(new Set(['watches', 'audited', 'due', 'owed', 'edition', 'states', 'list true']));
  expect(guard.told()).toEqual([opened]);
});

test('a timer that was lost is set again', async () => {
  const guard = await guardForTest();
  guard.send(...protocolChange(guard.now()));
  await guard.run(0);
  guard.cloud.queues.diagnose = [];
  await guard.sweep();
  await guard.run(0);
  expect(guard.told()).toEqual([opened]);
});

test('a create that failed is resolved by a later one that passes, although that has an id and not a name', async () => {
  const guard = await guardForTest();
  const request = { groupName: 'group-0001', groupDescription: 'web', vpcId: 'vpc-1' };
  guard.send(trailRecord('CreateSecurityGroup', guard.now(), request, failing('InvalidGroup.Duplicate')));
  await guard.sweep(3);
  expect(guard.cloud.published).toMatchObject([{ finding: { cause: 'group-name-taken', resource: { id: group } } }]);
  guard.ec2.data = accountWith({ [groupId(0x10001)]: [] });
  guard.send(
    trailRecord('CreateSecurityGroup', guard.now(), request, { responseElements: { groupId: groupId(0x10001) } }),
  );
  await guard.sweep(2);
  expect(guard.told()).toEqual(['opened group-name-taken', 'resolved group-name-taken']);
});

test('a finding that has come down to info is resolved', async () => {
  const held = { NetworkInterfaces: [{ NetworkInterfaceId: 'eni-01', Groups: [{ GroupId: group }] }] };
  const guard = await guardForTest({ account: { ...mended, ...held } });
  guard.send(trailRecord('DeleteSecurityGroup', guard.now(), { groupId: group }, failing('DependencyViolation')));
  await guard.sweep(4);
  guard.ec2.data = mended;
  await guard.sweep(2);
  expect(guard.told()).toEqual(['opened group-held-by-interface', 'resolved group-held-by-interface']);
});
