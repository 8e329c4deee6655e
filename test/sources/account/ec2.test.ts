import { readdirSync } from 'node:fs';
import { range } from 'es-toolkit';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { diagnose } from '../../../src/engine/verdicts.ts';
import { noStates } from '../../../src/model/declaration.ts';
import { ec2Account, identifiedAccount, targetsOf } from '../../../src/sources/account/ec2.ts';
import { takeSnapshot } from '../../../src/sources/account/save-snapshot.ts';
import { readSnapshots } from '../../../src/sources/account/snapshot.ts';
import { toCall } from '../../../src/sources/cloudtrail/record.ts';
import { describedIn, startEc2Server } from '../../support/ec2-server.ts';
import { accountWith, authorize, failing, groupId, trailRecord } from '../../support/guard/applies.ts';
import { serve } from '../../support/http-server.ts';
import { folderWith } from '../terraform/files.ts';

const cases = 'test/fixtures/cases';
const group = groupId();
const oneGroup = accountWith({ [group]: ['tcp 22'] });

afterEach(() => vi.unstubAllEnvs());

async function ec2(data, settings) {
  const server = await startEc2Server(data, settings);
  onTestFinished(server.close);
  vi.stubEnv('AWS_ENDPOINT_URL_EC2', server.url);
  return server;
}

it.each(readdirSync(cases))('reads %s from EC2 as from the files of the AWS CLI', async (name) => {
  const folder = `${cases}/${name}/after`;
  await ec2(describedIn(folder));
  const { groups = [], vpns = [], tables = [] } = await (await readSnapshots([folder]))[0].read('everything');
  const live = await ec2Account({}).read('everything');
  expect([live.groups, live.vpns, live.tables]).toEqual([groups, vpns, tables]);
});

it('saves a snapshot that holds no key, and otherwise reads back as the account', async () => {
  const data = describedIn(`${cases}/vpn-tunnels-swapped/after`);
  for (const vpn of data.VpnConnections) {
    vpn.CustomerGatewayConfiguration = '<pre_shared_key>canary</pre_shared_key>';
    for (const tunnel of vpn.Options.TunnelOptions) tunnel.PreSharedKey = 'canary';
  }
  await ec2(data);
  const { text } = await takeSnapshot({}, Date.now());
  const saved = await (await readSnapshots([folderWith({ 'saved.json': text })]))[0].read('everything');
  const { vpns, prefixLists, interfaces, gateways, refused, ...live } = await ec2Account({}).read('everything');
  expect(text + JSON.stringify(vpns)).not.toContain('canary');
  expect(saved).toMatchObject(live);
  expect(saved.vpns).toEqual(vpns.map((vpn) => ({ ...vpn, tunnels: vpn.tunnels.map(({ key, ...rest }) => rest) })));
});

it('reads every page, and asks for more ids than one filter takes', async () => {
  const ids = range(1, 451).map((n) => groupId(n));
  await ec2(accountWith(Object.fromEntries(ids.map((id) => [id, ['tcp 22']]))), { pageSize: 70 });
  const { groups, vpns } = await ec2Account({}).read({ groups: [...ids, groupId(9999)] });
  expect([groups.filter(({ rules }) => rules[0].id).map(({ id }) => id), vpns]).toEqual([ids, undefined]);
});

it('waits out throttling', async () => {
  const faults = [{ code: 'RequestLimitExceeded' }];
  await ec2(oneGroup, { fault: () => faults.pop() });
  expect((await ec2Account({}).read({ groups: [group] })).groups).toMatchObject([{ id: group }]);
  expect(faults).toEqual([]);
});

it.each([
  [{ code: 'UnauthorizedOperation', message: 'No. Encoded authorization failure message: x' }, /^Access denied: No\.$/],
  [{ code: 'RequestExpired' }, /credentials have expired/],
  [{ code: 'AuthFailure', status: 401 }, /does not accept the credentials/],
  [{ code: 'RequestLimitExceeded' }, /still throttling/],
  [{ code: 'Unavailable', status: 503, message: 'Later.' }, /^AWS answered Unavailable: Later\.$/],
  ['reset', /did not answer/],
])('says in one line what %j means', async (fault, message) => {
  vi.stubEnv('AWS_MAX_ATTEMPTS', '1');
  await ec2(oneGroup, { fault: () => fault });
  await expect(ec2Account({}).read({ vpns: true })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

it.each([
  ['a blocked delete', trailRecord('DeleteSecurityGroup', 0, { groupId: group }, failing('DependencyViolation'))],
  ['a quota error', authorize(0, group, 'tcp 80', failing('RulesPerSecurityGroupLimitExceeded'))],
])('makes at most 3 calls for %s', async (_, record) => {
  const data = accountWith({ [group]: ['tcp 22'], [groupId(2)]: ['tcp 22'] });
  data.SecurityGroups[0].IpPermissions[0].PrefixListIds = [{ PrefixListId: 'pl-1' }];
  data.SecurityGroups[1].IpPermissions[0].UserIdGroupPairs = [{ GroupId: group }];
  const server = await ec2(data);
  const sources = { account: ec2Account({}), states: async () => noStates };
  expect((await diagnose([toCall(record)], sources, Date.now())).findings).toHaveLength(1);
  expect(server.requests).toHaveLength(3);
});

it('lists every enabled region for each role, under that role, and names a role that is denied', async () => {
  const server = await ec2({}, { regions: ['us-east-1', 'eu-west-1'] });
  const [allowed, denied] = ['111111111111', '222222222222'].map((account) => `arn:aws:iam::${account}:role/audit`);
  const credentials = '<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>x</SecretAccessKey>';
  const sts = await serve(({ body }) =>
    body.includes('111111111111')
      ? {
          body: `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
        }
      : {
          status: 403,
          body: '<ErrorResponse><Error><Code>AccessDenied</Code><Message>No.</Message></Error></ErrorResponse>',
        },
  );
  onTestFinished(sts.close);
  vi.stubEnv('AWS_ENDPOINT_URL_STS', sts.url);
  expect(await targetsOf({}, ['all'], [allowed, denied])).toEqual({
    targets: ['eu-west-1', 'us-east-1'].map((region) => ({ role: allowed, region })),
    notChecked: [{ what: '222222222222', reason: 'Access denied: No.', fails: true }],
  });
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([expect.stringContaining('=assumed/')]);
});

it('takes named regions as they are, and none for the usual one', async () => {
  expect((await targetsOf({}, ['eu-west-1', 'eu-west-1'])).targets).toEqual([{ region: 'eu-west-1' }]);
  expect((await targetsOf({ profile: 'ci' })).targets).toEqual([{ profile: 'ci' }]);
});

it('asks for the interfaces that services manage too', async () => {
  const { requests } = await ec2(oneGroup);
  await ec2Account({}).read({ interfacesOf: [group] });
  expect(requests.map(({ params }) => params.get('IncludeManagedResources'))).toEqual(['true']);
});

it("takes the account from the credentials, and not from a shared VPC's groups", async () => {
  await ec2({ SecurityGroups: [{ GroupId: group, GroupName: 'theirs', OwnerId: '444455556666' }] });
  const result = '<GetCallerIdentityResult><Account>111122223333</Account></GetCallerIdentityResult>';
  const sts = await serve(() => ({ body: `<GetCallerIdentityResponse>${result}</GetCallerIdentityResponse>` }));
  onTestFinished(sts.close);
  vi.stubEnv('AWS_ENDPOINT_URL_STS', sts.url);
  expect(await identifiedAccount({}).read({ groups: [group] })).toMatchObject({ account: '111122223333' });
});
