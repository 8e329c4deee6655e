import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { duplicate, https, live, ssh } from '../support/rule-stories.ts';
import { authorize, call, controller, findingOf, revoke, rule } from '../support/story.ts';

const failing = (action, error, more) => ({ calls: [call(action, { error, ...more })] });
const byId = (error) => ({ calls: [revoke([], { ruleIds: ['sgr-1'], error })] });
const probe = (more) => ({ calls: [revoke([rule('egress -1 0 ::/0')], more)] });
const nearMiss = {
  calls: [revoke([rule('ingress tcp 444 10.1.0.0/16')], { error: 'InvalidPermission.NotFound' })],
  live: live(ssh, https),
};

causeTable('unexplained-failure', {
  raises: {
    'EC2 gives an error that no cause knows': { calls: [authorize([https], { error: 'Blocked' })] },
    'a revoke misses a rule that is nearly live': nearMiss,
    'the default egress cannot be revoked': {
      calls: [revoke([rule('egress -1 0 0.0.0.0/0')], { error: 'InvalidPermission.NotFound' })],
    },
    'a VPN call fails': failing('modify-vpn', 'IncorrectState', { resource: 'vpn-1' }),
    'a Duplicate has no parameters': { calls: [duplicate([], { incomplete: true })] },
  },
  lookAlikes: { 'a cause fits': ['rule-exists-outside-state', { calls: [duplicate([https])] }] },
  silent: {
    'another caller fails': { calls: [authorize([https], { error: 'UnauthorizedOperation', by: controller })] },
    'a new group has no IPv6 egress': probe({ error: 'InvalidPermission.NotFound' }),
    'the region has no IPv6': probe({
      error: 'InvalidParameterValue',
      message: 'remote-ipv6-range is not a valid parameter',
    }),
    'a rule id is already gone': byId('InvalidSecurityGroupRuleId.NotFound'),
    'its group is already gone': byId('InvalidGroup.NotFound'),
    'a rule is already gone': { ...nearMiss, live: live(ssh) },
    'a group is already gone': failing('delete-group', 'InvalidGroup.NotFound'),
    'a connection is already gone': failing('delete-vpn', 'InvalidVpnConnectionID.NotFound', { resource: 'vpn-1' }),
    'a table is already gone': failing('disable-propagation', 'InvalidRouteTableID.NotFound', {
      resource: 'rtb-1',
      gateway: 'vgw-1',
    }),
    'too many connections are changing': failing('create-vpn', 'VpnConnectionLimitExceeded', {
      resource: 'cgw-1',
      tunnels: [],
      message: 'maximum number of mutating objects has been reached',
    }),
    'EC2 throttles': { calls: [authorize([https], { error: 'RequestLimitExceeded' })] },
    'a delete passes on a retry': {
      calls: [call('delete-group', { error: 'DependencyViolation' }), call('delete-group', { at: 30 })],
    },
    'the SDK may still be retrying': { calls: [authorize([https], { error: 'InternalError' })], now: 60 },
  },
});

it('sets the request beside the nearest live rule, field by field', async () => {
  const { evidence } = await findingOf('unexplained-failure', nearMiss);
  expect(evidence.slice(1).map(({ text }) => text)).toEqual([
    'the nearest live rule is sgr-1, ingress tcp 443 from 10.1.0.0/16',
    'direction: requested ingress, and the same is live',
    'protocol: requested tcp, and the same is live',
    'ports: requested 444 to 444, but live is 443 to 443',
    'peer: requested 10.1.0.0/16, and the same is live',
  ]);
});
