import { expect, test } from 'vitest';
import { failing, trailRecord } from '../support/guard/applies.ts';
import { guardForTest } from '../support/guard/for-test.ts';
import { acl, network, subnet, table } from '../support/network-account.ts';

const route = { routeTableId: table, destinationCidrBlock: '0.0.0.0/0', natGatewayId: 'nat-01' };
const rule = {
  networkAclId: acl,
  ruleNumber: 100,
  egress: false,
  ruleAction: 'allow',
  aclProtocol: '-1',
  cidrBlock: '0.0.0.0/0',
};

test.for([
  ['route-destination-taken', 'CreateRoute', route, 'RouteAlreadyExists', 'ReplaceRoute', route],
  ['acl-number-taken', 'CreateNetworkAclEntry', rule, 'NetworkAclEntryAlreadyExists', 'ReplaceNetworkAclEntry', rule],
  [
    'subnet-already-associated',
    'AssociateRouteTable',
    { routeTableId: 'rtb-02', subnetId: subnet },
    'Resource.AlreadyAssociated',
    'ReplaceRouteTableAssociation',
    { routeTableId: 'rtb-02', associationId: 'rtbassoc-01' },
  ],
])(
  '%s opens on the failed call, and ends with the one that mends it',
  async ([cause, event, request, code, mend, change]) => {
    const guard = await guardForTest();
    guard.ec2.data = network;
    guard.send(trailRecord(event, guard.now(), request, failing(code)));
    await guard.run(400);
    expect(guard.told()).toEqual([`opened ${cause}`]);

    guard.ec2.data = {
      RouteTables: [
        { RouteTableId: table, Routes: [{ DestinationCidrBlock: '0.0.0.0/0', NatGatewayId: 'nat-01' }] },
        {
          RouteTableId: 'rtb-02',
          Routes: [],
          Associations: [{ RouteTableAssociationId: 'rtbassoc-02', SubnetId: subnet }],
        },
      ],
      NetworkAcls: [{ NetworkAclId: acl, Entries: [{ ...network.NetworkAcls[0].Entries[0], RuleAction: 'allow' }] }],
    };
    guard.send(trailRecord(mend, guard.now(), change, { responseElements: { newAssociationId: 'rtbassoc-02' } }));
    await guard.sweep(3);
    expect(guard.told()).toEqual([`opened ${cause}`, `resolved ${cause}`]);
  },
);

test("API Gateway's CreateRoute is not heard", async () => {
  const guard = await guardForTest();
  const more = { ...failing('RouteAlreadyExists'), eventSource: 'apigateway.amazonaws.com' };
  guard.send(trailRecord('CreateRoute', guard.now(), route, more));
  await guard.run(400);
  expect([guard.told(), guard.ec2.requests]).toEqual([[], []]);
});
