import { describe, expect, it } from 'vitest';
import { digestKey } from '../../../src/model/tunnel.ts';
import { toCall } from '../../../src/sources/cloudtrail/record.ts';
import { record, unrelated } from './records.ts';

const items = (...list) => ({ items: list });
const https = { ipProtocol: 'tcp', fromPort: 443, toPort: 443 };
const withPermission = (permission, group = { groupId: 'sg-1' }) => ({ ...group, ipPermissions: items(permission) });
const office = { ...https, groups: {}, ipRanges: items({ cidrIp: '10.0.0.0/8' }) };
const answered = { ...https, groupId: 'sg-1', securityGroupRuleId: 'sgr-1', cidrIpv4: '10.0.0.0/8' };
const authorize = (request, more) => toCall(record('AuthorizeSecurityGroupIngress', request, more));
const revoke = (request, more) => toCall(record('RevokeSecurityGroupIngress', request, more));
const keys = (rules) => rules.map((rule) => rule.key);
const officeKey = 'sg-1 ingress tcp 443 443 10.0.0.0/8';

describe('rules', () => {
  it('splits a permission into one rule per peer', () => {
    const peers = {
      ipv6Ranges: items({ cidrIpv6: '2001:DB8:0::/48', description: 'v6' }),
      prefixListIds: items({ prefixListId: 'pl-1' }),
      groups: items({ groupId: 'sg-2', userId: '111122223333' }, { groupName: 'lb' }),
    };
    expect(authorize(withPermission({ ...office, ...peers })).rules).toMatchObject([
      { peerKind: 'ipv4', peer: '10.0.0.0/8' },
      { peerKind: 'ipv6', peer: '2001:db8::/48', description: 'v6' },
      { peerKind: 'prefix-list', peer: 'pl-1' },
      { peerKind: 'group', peer: 'sg-2', peerAccount: '111122223333' },
      { peerKind: 'group', peer: 'lb' },
    ]);
  });

  it.each([
    ['flat parameters', { groupId: 'sg-1', ipPermissions: {}, ...https, cidrIp: '10.0.0.0/8' }],
    [
      'a protocol number and host bits',
      withPermission({ ...office, ipProtocol: 6, ipRanges: [{ cidrIp: '10.1.2.3/8' }] }),
    ],
    [
      'a wrapper',
      {
        AuthReq: {
          GroupId: 'sg-1',
          IpPermissions: { IpProtocol: 'TCP', FromPort: '443', ToPort: '443', IpRanges: { CidrIp: '10.0.0.0/8' } },
        },
      },
    ],
  ])('reads one atom from %s', (_, request) => {
    expect(keys(authorize(request).rules)).toEqual([officeKey]);
  });

  it('keeps a permission with no peer as a rule', () => {
    expect(authorize(withPermission({ ...https, ipRanges: {} })).rules).toMatchObject([{ peerKind: 'none' }]);
  });

  it('takes the ids of the group and the rule from the response to a call by name', () => {
    const responseElements = { securityGroupRuleSet: items(answered) };
    const call = authorize(withPermission(office, { groupName: 'web' }), { responseElements });
    expect(call).toMatchObject({ resource: 'sg-1', rules: [{ key: officeKey, id: 'sgr-1' }] });
  });

  it.each([[{ securityGroupRuleId: 'sgr-1' }], ['sgr-1'], [{ tag: 1, content: 'sgr-1' }]])(
    'reads a revoke by the id %j',
    (id) => {
      const responseElements = { revokedSecurityGroupRuleSet: items(answered) };
      const call = revoke(
        { groupId: 'sg-1', ipPermissions: {}, securityGroupRuleIds: items(id) },
        { responseElements },
      );
      expect(call).toMatchObject({ ruleIds: ['sgr-1'], rules: [{ key: officeKey }] });
    },
  );

  it('reads what a revoke in a default VPC did not find', () => {
    const call = revoke(withPermission(office), { responseElements: { unknownIpPermissionSet: items(office) } });
    expect(keys(call.unmatched)).toEqual([officeKey]);
  });

  it('reads the new values of a modified rule', () => {
    const SecurityGroupRule = { IpProtocol: 'tcp', FromPort: 80, ToPort: 81, ReferencedGroupId: 'sg-2' };
    const edit = { tag: 1, SecurityGroupRuleId: 'sgr-1', SecurityGroupRule };
    const request = { ModifySecurityGroupRulesRequest: { GroupId: 'sg-1', SecurityGroupRule: edit } };
    expect(toCall(record('ModifySecurityGroupRules', request)).edits).toMatchObject([
      { id: 'sgr-1', group: 'sg-1', fromPort: 80, toPort: 81, peer: 'sg-2', peerKind: 'group' },
    ]);
  });
});

describe('VPN calls', () => {
  const modify = (TunnelOptions, more) =>
    toCall(record('ModifyVpnTunnelOptions', { Request: { VpnConnectionId: 'vpn-1', TunnelOptions } }, more));

  it('reads options alike in both styles', () => {
    const wrapped = modify({
      IKEVersion: [
        { tag: 1, Value: 'ikev2' },
        { tag: 2, Value: 'ikev1' },
      ],
      Phase1DHGroupNumber: { tag: 1, Value: 14 },
      DPDTimeoutSeconds: 45,
      LogOptions: { CloudWatchLogOptions: { LogEnabled: false } },
      StartupAction: '',
    });
    const tunnelOptions = {
      ikeVersionSet: items({ value: 'ikev1' }, { value: 'ikev2' }),
      phase1DHGroupNumbers: items({ value: 14 }),
      dpdTimeoutSeconds: 45,
      logOptions: { cloudWatchLogOptions: { logEnabled: false } },
    };
    const camelCase = toCall(record('ModifyVpnTunnelOptions', { vpnConnectionId: 'vpn-1', tunnelOptions }));
    const options = {
      ike_versions: 'ikev1,ikev2',
      phase1_dh_group_numbers: '14',
      dpd_timeout_seconds: '45',
      log_options: 'off',
    };
    expect([wrapped.options, camelCase.options]).toEqual([options, options]);
  });

  it('keeps only a digest of a key, and knows that a masked key was set', () => {
    expect(modify({ PreSharedKey: 'canary_key' })).toMatchObject({ setsKey: true, key: digestKey('canary_key') });
    expect(modify({ PreSharedKey: '<sensitiveDataRemoved>' })).toMatchObject({ setsKey: true, key: undefined });
    expect(modify({ DPDTimeoutSeconds: 45 }).setsKey).toBe(false);
  });

  it.each([
    [{ PreSharedKey: 'canary key' }, 'InvalidParameterValue', 'Invalid value: canary%20key'],
    [{ PreSharedKey: 'HIDDEN_DUE_TO_SECURITY_REASONS' }, 'InvalidParameterValue', 'Value (canary) is too short'],
    [{ PreSharedKey: 'canary_key' }, 'IncorrectState', 'Cannot set canary_key now'],
    [{}, 'InvalidParameterValue', 'Value (canary) for parameter preSharedKey is invalid'],
  ])('drops error message %#, which quotes a key', (options, errorCode, errorMessage) => {
    const call = modify(options, { errorCode, errorMessage });
    expect(call.error.code).toBe(errorCode);
    expect(JSON.stringify(call)).not.toContain('canary');
  });

  it('keeps an error message that cannot hold a key', () => {
    const failure = { errorCode: 'Client.IncorrectState', errorMessage: 'vpn-1 is modifying' };
    expect(modify({ PreSharedKey: 'canary_key' }, failure).error.message).toBe('vpn-1 is modifying');
  });

  it('files a failed create under its customer gateway', () => {
    const request = { customerGatewayId: 'cgw-1', transitGatewayId: 'tgw-1' };
    const call = toCall(record('CreateVpnConnection', request, { errorCode: 'Client.VpnConnectionLimitExceeded' }));
    expect(call).toMatchObject({ resource: 'cgw-1', gateway: 'tgw-1', error: { code: 'VpnConnectionLimitExceeded' } });
  });
});

it.each([
  [{ routeTableId: 'rtb-1', gatewayId: 'vgw-1' }],
  [{ EnableVgwRoutePropagationRequest: { RouteTableId: 'rtb-1', GatewayId: 'vgw-1' } }],
])('reads the propagation %j', (request) => {
  expect(toCall(record('EnableVgwRoutePropagation', request))).toMatchObject({ resource: 'rtb-1', gateway: 'vgw-1' });
});

describe('a record without its parameters', () => {
  it('is filed by its response', () => {
    const call = authorize({ omitted: true }, { responseElements: { securityGroupRuleSet: items(answered) } });
    expect(call).toMatchObject({ resource: 'sg-1', incomplete: true, rules: [{ id: 'sgr-1' }] });
  });

  it('is filed by its error message', () => {
    const failure = {
      errorCode: 'Client.InvalidGroup.NotFound',
      errorMessage: "The security group 'sg-1' does not exist",
    };
    expect(authorize(null, failure)).toMatchObject({ resource: 'sg-1', incomplete: true, rules: [] });
  });

  it("is reported, and not filed under the duplicate's peer", () => {
    const errorMessage = 'the specified rule "peer: sg-2, TCP, from port: 0, to port: 65535, ALLOW" already exists';
    expect(() => authorize(null, { errorCode: 'Client.InvalidPermission.Duplicate', errorMessage })).toThrow(
      /resource is unknown/,
    );
  });
});

it.each([
  ['another action', unrelated()],
  ['another service', record('CreateSecurityGroup', {}, { eventSource: 'redshift.amazonaws.com' })],
  ['an action named like a member of Object', record('constructor', {})],
  ['an Insights event', { eventCategory: 'Insight', insightDetails: { eventName: 'DeleteSecurityGroup' } }],
])('has no call for %s', (_, item) => {
  expect(toCall(item)).toBeUndefined();
});

it.each([
  [null, /not a CloudTrail record/],
  [{ eventName: 'ObjectCreated:Put', eventSource: 'aws:s3' }, /not a CloudTrail record/],
  [record('DeleteSecurityGroup', { groupId: 'sg-1' }, { eventTime: '2026-12-01 09:00' }), /eventTime/],
  [record('RevokeSecurityGroupEgress', withPermission({ ...office, toPort: 'https' })), /toPort/],
  [record('RevokeSecurityGroupEgress', { groupId: 'sg-1', ipPermissions: 'all' }), /ipProtocol/],
])('refuses malformed record %#', (item, message) => {
  expect(() => toCall(item)).toThrow(message);
});
