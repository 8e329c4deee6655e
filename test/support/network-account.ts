export const [table, acl, subnet] = ['rtb', 'acl', 'subnet'].map((prefix) => `${prefix}-${'1'.padStart(17, '0')}`);

/** The EC2 server's data: a subnet whose table leads to the internet, and an ACL that denies all. */
export const network = {
  SecurityGroups: [],
  RouteTables: [
    {
      RouteTableId: table,
      Routes: [{ DestinationCidrBlock: '0.0.0.0/0', GatewayId: 'igw-01', Origin: 'CreateRoute', State: 'active' }],
      Associations: [{ RouteTableAssociationId: 'rtbassoc-01', SubnetId: subnet }],
    },
  ],
  NetworkAcls: [
    {
      NetworkAclId: acl,
      Entries: [{ RuleNumber: 100, Egress: false, Protocol: '-1', RuleAction: 'deny', CidrBlock: '0.0.0.0/0' }],
    },
  ],
};

const resource = (type, attributes) => ({ mode: 'managed', type, name: 'app', instances: [{ attributes }] });
const traffic = { protocol: '-1', rule_action: 'allow', cidr_block: '0.0.0.0/0' };

/** It declares a route and an ACL rule that `network` lacks. */
export const networkState = {
  version: 4,
  terraform_version: '1.9.5',
  lineage: 'network',
  resources: [
    resource('aws_route', { route_table_id: table, destination_cidr_block: '10.9.0.0/16', nat_gateway_id: 'nat-01' }),
    resource('aws_network_acl_rule', { network_acl_id: acl, rule_number: 110, egress: false, ...traffic }),
  ],
};
