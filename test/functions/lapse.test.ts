import { expect, test } from 'vitest';
import { accountWith, groupId, trailRecord } from '../support/guard/applies.ts';
import { guardForTest } from '../support/guard/for-test.ts';
import { table } from '../support/network-account.ts';

const day = 86_400;

const churn = {
  account: { VpnConnections: [{ VpnConnectionId: 'vpn-01', State: 'available', CustomerGatewayId: 'cgw-01' }] },
  apply: (time) => [
    trailRecord('ModifyVpnTunnelOptions', time, {
      ModifyVpnTunnelOptionsRequest: {
        VpnConnectionId: 'vpn-01',
        VpnTunnelOutsideIpAddress: '203.0.113.1',
        TunnelOptions: { DPDTimeoutSeconds: 45 },
      },
    }),
  ],
};

const misspeltRoute = {
  account: {
    RouteTables: [{ RouteTableId: table, Routes: [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: 'nat-01' }] }],
  },
  apply: (time) => [
    trailRecord('CreateRoute', time, { routeTableId: table, destinationCidrBlock: '0.0.0.0/0', gatewayId: 'nat-01' }),
  ],
};

const group = groupId();
const permission = { ipProtocol: 'tcp', fromPort: 22, toPort: 22, groups: { items: [{ groupId: group }] } };
const ownId = {
  account: {
    SecurityGroups: accountWith({ [group]: [] }).SecurityGroups.map((one) => ({
      ...one,
      IpPermissions: [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, UserIdGroupPairs: [{ GroupId: group }] }],
    })),
  },
  apply: (time) =>
    ['Revoke', 'Authorize'].map((verb, index) =>
      trailRecord(`${verb}SecurityGroupIngress`, time + index * 1000, {
        groupId: group,
        ipPermissions: { items: [permission] },
      }),
    ),
};

test.for([
  ['a tunnel option', 'vpn-option-churn', churn],
  ['an inline route', 'value-normalised-by-aws', misspeltRoute],
  ["a group's own id", 'value-normalised-by-aws', ownId],
])(
  'a finding on %s, whose mend makes no call, expires 30 days after its last',
  async ([, cause, { account, apply }]) => {
    const guard = await guardForTest({ account });
    for (const days of [20, 29]) {
      // The events arrive late, so the store keeps them for longer than the finding does.
      guard.send(...apply(guard.now() - 3_600_000));
      await guard.run(days * day);
      await guard.sweep(3);
    }
    expect(guard.told()).toEqual([`opened ${cause}`]);

    await guard.run(day - 3600);
    await guard.sweep(15);
    expect(guard.told()).toEqual([`opened ${cause}`, `resolved ${cause}`]);
    expect(guard.cloud.published.at(-1).reason).toBe('expired');
  },
);
