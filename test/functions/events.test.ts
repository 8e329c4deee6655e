import { expect, test } from 'vitest';
import { envelope, queued } from '../support/event-rules.ts';
import { accountWith, duplicate, failing, groupId, trailRecord } from '../support/guard/applies.ts';
import { guardForTest } from '../support/guard/for-test.ts';

const group = groupId();
const [vpn, customerGatewayId, vpnGatewayId] = ['vpn-01', 'cgw-01', 'vgw-01'];
const create = (time, more) => trailRecord('CreateVpnConnection', time, { customerGatewayId, vpnGatewayId }, more);
const made = { responseElements: { vpnConnection: { vpnConnectionId: vpn } } };
const withVpn = {
  VpnConnections: [{ VpnConnectionId: vpn, State: 'available', CustomerGatewayId: customerGatewayId }],
};
const overLimit = (errorMessage) => ({ errorCode: 'Client.VpnConnectionLimitExceeded', errorMessage });

/** Through the stack's rules at once, and into the event history three minutes later. */
async function happen(guard, record, arriving = record) {
  for (const body of queued(envelope(arriving))) guard.cloud.enqueue('events', body);
  await guard.run(180);
  guard.cloud.trail.push(record);
}

async function storedCalls(guard) {
  await guard.run(1200);
  const rows = (await guard.cloud.table.rows()).filter(({ pk }) => pk.S.startsWith('calls '));
  return rows.map(({ value }) => JSON.parse(value.S));
}

test("the provider's retries of a create that has to wait for others are silent", async () => {
  const guard = await guardForTest({ account: {} });
  await happen(guard, create(guard.now(), overLimit('The maximum number of mutating objects has been reached.')));
  await guard.sweep(4);
  guard.ec2.data = withVpn;
  await happen(guard, create(guard.now(), made));
  await guard.sweep(3);
  expect([guard.told(), guard.metric('CallsRecorded')]).toEqual([[], 2]);
});

test('a create that really fails stays open until a create passes', async () => {
  const guard = await guardForTest({ account: {} });
  await happen(guard, create(guard.now(), overLimit('The maximum number of VPN connections has been reached.')));
  await guard.sweep(5);
  expect(guard.told()).toEqual(['opened unexplained-failure']);
  expect(JSON.stringify(guard.cloud.published)).toMatch(/maximum number of VPN connections/);
  expect(JSON.stringify(guard.cloud.published)).not.toContain('not found');
  guard.ec2.data = withVpn;
  await happen(guard, create(guard.now(), made));
  await guard.sweep(3);
  expect(guard.cloud.published).toMatchObject([{ kind: 'opened' }, { kind: 'resolved', reason: 'gone' }]);
});

const TunnelOptions = { PreSharedKey: 'canary_key', DPDTimeoutSeconds: 45 };
const change = { VpnConnectionId: vpn, VpnTunnelOutsideIpAddress: '203.0.113.1', TunnelOptions };

test.each([
  ['of another shape', change, {}],
  ['with a quote in its user agent', { ModifyVpnTunnelOptionsRequest: change }, { userAgent: 'tool "x" \\' }],
])('a VPN record %s is fetched by its event id, without its key', async (_, request, more) => {
  const guard = await guardForTest({ account: withVpn });
  await happen(guard, trailRecord('ModifyVpnTunnelOptions', guard.now(), request, more));
  expect(await storedCalls(guard)).toMatchObject([
    { resource: vpn, outsideAddress: '203.0.113.1', setsKey: true, options: { dpd_timeout_seconds: '45' } },
  ]);
  expect(guard.cloud.queues.dead).toEqual([]);
  expect(guard.output() + guard.cloud.requests.map(({ body }) => body)).not.toContain('canary');
});

const bare = (record) => ({ ...record, requestParameters: null });
const named = { Resources: [{ ResourceType: 'AWS::EC2::SecurityGroup', ResourceName: group }] };

test.each([
  ['has them', (record) => record, ['opened rule-exists-outside-state']],
  ['names its group', (record) => ({ ...bare(record), ...named }), ['opened unexplained-failure']],
  ['knows no more', bare, []],
])('a call without parameters is no dead letter where the event history %s', async (_, inHistory, told) => {
  const guard = await guardForTest({ account: accountWith({ [group]: ['tcp 22'] }) });
  const record = duplicate(guard.now());
  await happen(guard, inHistory(record), bare(record));
  await guard.run(3600);
  expect([guard.told(), guard.cloud.queues.dead, guard.metric('UnreadEvents')]).toEqual([told, [], 1 - told.length]);
});

test('where the event history never has it, what arrived is used, and what is no use waits as a dead letter', async () => {
  const guard = await guardForTest();
  const unknown = bare(duplicate(guard.now()));
  guard.send(unknown, { ...bare(duplicate(guard.now())), ...failing('Odd'), errorMessage: `Something about ${group}` });
  await guard.run(3600);
  expect(guard.cloud.published.map(({ finding }) => finding.resource.id)).toEqual([group]);
  expect(guard.cloud.queues.dead.map(({ body }) => JSON.parse(body).event)).toEqual([unknown.eventID]);
});
