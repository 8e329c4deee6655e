import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { commandsOf, ec2Writer } from '../../src/repair/requests.ts';
import { ruleSteps } from '../../src/repair/step.ts';
import { startEc2Server } from '../support/ec2-server.ts';
import { rule } from '../support/story.ts';

const server = await startEc2Server({});

beforeAll(() => {
  vi.stubEnv('AWS_ENDPOINT_URL', server.url);
  vi.stubEnv('AWS_MAX_ATTEMPTS', '1');
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await server.close();
});

function write(step, answer = { xml: '<return>true</return>' }) {
  server.fault = () => answer;
  return ec2Writer({})('id-1', step);
}

const enable = { action: 'enable-propagation', gateway: 'vgw-1' };
const tags = { team: 'web', 'aws:cloudformation:stack-name': 'web' };
const tunnel = {
  action: 'modify-tunnel',
  outsideAddress: '203.0.113.1',
  to: {
    ike_versions: 'ikev1,ikev2',
    phase1_dh_group_numbers: '14',
    dpd_timeout_seconds: '40',
    enable_tunnel_lifecycle_control: 'false',
    log_options: 'off',
  },
};

test.each([
  [
    'AuthorizeSecurityGroupIngress',
    ruleSteps('authorize', [
      rule('ingress tcp 80:90 10.0.0.0/8', { description: 'a&b', tags }),
      rule('ingress icmp 8:-1 111122223333/sg-2', { tags }),
    ])[0],
    {
      GroupId: 'id-1',
      'IpPermissions.1.IpProtocol': 'tcp',
      'IpPermissions.1.FromPort': '80',
      'IpPermissions.1.ToPort': '90',
      'IpPermissions.1.IpRanges.1.CidrIp': '10.0.0.0/8',
      'IpPermissions.1.IpRanges.1.Description': 'a&b',
      'IpPermissions.2.IpProtocol': 'icmp',
      'IpPermissions.2.FromPort': '8',
      'IpPermissions.2.ToPort': '-1',
      'IpPermissions.2.Groups.1.GroupId': 'sg-2',
      'IpPermissions.2.Groups.1.UserId': '111122223333',
      'TagSpecification.1.ResourceType': 'security-group-rule',
      'TagSpecification.1.Tag.1.Key': 'team',
      'TagSpecification.1.Tag.1.Value': 'web',
    },
  ],
  [
    'AuthorizeSecurityGroupEgress',
    ruleSteps('authorize', [rule('egress -1 - ::/1'), rule('egress 50 - pl-1')])[0],
    {
      GroupId: 'id-1',
      'IpPermissions.1.IpProtocol': '-1',
      'IpPermissions.1.Ipv6Ranges.1.CidrIpv6': '::/1',
      'IpPermissions.2.IpProtocol': '50',
      'IpPermissions.2.PrefixListIds.1.PrefixListId': 'pl-1',
    },
  ],
  [
    'RevokeSecurityGroupIngress',
    ruleSteps('revoke', [rule('ingress -1 - ::/0', { id: 'sgr-1' })])[0],
    { GroupId: 'id-1', 'SecurityGroupRuleId.1': 'sgr-1' },
  ],
  [
    'RevokeSecurityGroupEgress',
    ruleSteps('revoke', [rule('egress -1 - ::/0', { id: 'sgr-1' })])[0],
    { GroupId: 'id-1', 'SecurityGroupRuleId.1': 'sgr-1' },
  ],
  ['EnableVgwRoutePropagation', enable, { RouteTableId: 'id-1', GatewayId: 'vgw-1' }],
  [
    'DisableVgwRoutePropagation',
    { ...enable, action: 'disable-propagation' },
    { RouteTableId: 'id-1', GatewayId: 'vgw-1' },
  ],
  [
    'ModifyVpnTunnelOptions',
    tunnel,
    {
      VpnConnectionId: 'id-1',
      VpnTunnelOutsideIpAddress: '203.0.113.1',
      'TunnelOptions.IKEVersion.1.Value': 'ikev1',
      'TunnelOptions.IKEVersion.2.Value': 'ikev2',
      'TunnelOptions.Phase1DHGroupNumber.1.Value': '14',
      'TunnelOptions.DPDTimeoutSeconds': '40',
      'TunnelOptions.EnableTunnelLifecycleControl': 'false',
      'TunnelOptions.LogOptions.CloudWatchLogOptions.LogEnabled': 'false',
    },
  ],
])('%s is sent with exactly its parameters, as the guard', async (Action, step, expected) => {
  expect(await write(step)).toBeUndefined();
  const { params, headers } = server.requests.at(-1);
  expect(Object.fromEntries(params)).toEqual({ Action, Version: '2016-11-15', ...expected });
  expect(headers['user-agent']).toContain('tfmedic');
});

test("a refusal comes back as EC2's reason", async () => {
  expect(await write(enable, { code: 'UnauthorizedOperation', status: 403, message: 'No.' })).toBe(
    'Access denied: No.',
  );
});

test.each(['reset', { code: 'InternalError', status: 500 }])(
  'an answer that leaves the outcome unknown throws: %o',
  async (answer) => {
    await expect(write(enable, answer)).rejects.toThrow(/^AWS (did not answer|answered InternalError)/);
  },
);

test("a dry run quotes users' text", () => {
  const steps = ruleSteps('authorize', [rule('ingress -1 - ::/1', { description: '$(a);b' })]);
  expect(commandsOf('sg-1', steps, undefined)).toEqual([
    `aws ec2 authorize-security-group-ingress --group-id sg-1 --ip-permissions '[{"IpProtocol":"-1","Ipv6Ranges":[{"CidrIpv6":"::/1","Description":"$(a);b"}]}]'`,
  ]);
});
