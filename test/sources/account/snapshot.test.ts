import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readSnapshots, snapshotOf } from '../../../src/sources/account/snapshot.ts';
import { folderWith } from '../terraform/files.ts';

const snapshotAccount = async (paths) => snapshotOf(await readSnapshots(paths), {});

const group = (GroupId, region = 'us-east-1', more = {}) => ({
  GroupId,
  SecurityGroupArn: `arn:aws:ec2:${region}:123456789012:security-group/${GroupId}`,
  ...more,
});
const ssh = { IpProtocol: 'tcp', FromPort: 22, ToPort: 22 };
const liveIn = async (files) => (await snapshotAccount([folderWith(files)])).read('everything');

it('tells files apart by their content, and passes over other files in a folder', async () => {
  const live = await liveIn({
    'a.json': {
      SecurityGroupRules: [{ ...ssh, GroupId: 'sg-1', SecurityGroupRuleId: 'sgr-1', CidrIpv4: '10.0.0.0/8' }],
    },
    b: { SecurityGroups: [group('sg-1')] },
    'notes.txt': 'taken on Monday',
    'other.json': { Vpcs: [] },
  });
  expect(live).toMatchObject({ account: '123456789012', region: 'us-east-1' });
  expect(live.groups).toMatchObject([{ rules: [{ id: 'sgr-1', key: 'sg-1 ingress tcp 22 22 10.0.0.0/8' }] }]);
});

it('takes an absent kind for unknown, and an empty one for none', async () => {
  const { groups, vpns, tables } = await liveIn({ 'vpns.json': { VpnConnections: [] } });
  expect([groups, vpns, tables]).toEqual([undefined, [], undefined]);
});

it("splits a group's permissions where its rules were not saved", async () => {
  const IpPermissions = [{ ...ssh, IpRanges: [{ CidrIp: '10.0.0.0/8' }], UserIdGroupPairs: [{ GroupId: 'sg-2' }] }];
  const { groups } = await liveIn({ 'a.json': { SecurityGroups: [group('sg-1', 'us-east-1', { IpPermissions })] } });
  expect(groups[0].rules.map(({ peer }) => peer)).toEqual(['10.0.0.0/8', 'sg-2']);
});

it('joins the pages of one answer', async () => {
  const { groups } = await liveIn({
    '1.json': { SecurityGroups: [group('sg-1')], NextToken: 'more' },
    '2.json': { SecurityGroups: [group('sg-1'), group('sg-2')] },
  });
  expect(groups.map(({ id }) => id)).toEqual(['sg-1', 'sg-2']);
});

it('keeps regions apart, and puts a file that names none with those in its folder', async () => {
  const folder = folderWith({
    'us/groups.json': { SecurityGroups: [group('sg-1')] },
    'eu/groups.json': { SecurityGroups: [group('sg-2', 'eu-west-1')] },
    'eu/vpns.json': { VpnConnections: [{ VpnConnectionId: 'vpn-1', State: 'available' }] },
  });
  const snapshots = await readSnapshots([folder]);
  const read = (region) => snapshotOf(snapshots, { region }).read('everything');
  expect(await read('eu-west-1')).toMatchObject({ groups: [{ id: 'sg-2' }], vpns: [{ id: 'vpn-1' }] });
  expect(await read('us-east-1')).toMatchObject({ groups: [{ id: 'sg-1' }], vpns: undefined });
  expect((await read('ap-south-1')).groups).toBeUndefined();
  await expect(snapshotAccount([folder])).rejects.toThrow('several accounts or regions');
});

it.each([
  ['{"SecurityGroups": [', 'is cut short'],
  [{ Reservations: [] }, 'holds no `aws ec2 describe-*` output'],
  [{ SecurityGroups: ['sg-1'] }, 'is not as `aws ec2 describe-*` writes it'],
  [{ SecurityGroups: [null] }, 'is not as `aws ec2 describe-*` writes it'],
  [{ SecurityGroups: [], RouteTables: 'none' }, 'is not as `aws ec2 describe-*` writes it'],
  [{ SecurityGroups: [group('sg-1')], NextToken: 'more' }, 'holds only a part of the answer'],
  [{ SecurityGroups: [], tfmedic: { format: 2 } }, 'was saved in another format'],
])('refuses %j', async (content, reason) => {
  const path = join(folderWith({ 'bad.json': content }), 'bad.json');
  await expect(snapshotAccount([path])).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`bad.json ${reason}`),
  });
});
