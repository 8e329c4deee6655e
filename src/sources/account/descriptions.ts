import type {
  ManagedPrefixList,
  NetworkInterface,
  RouteTable,
  SecurityGroup,
  SecurityGroupRule,
  Tag,
  VpnConnection,
  VpnGateway,
} from '@aws-sdk/client-ec2';
import type { Scope } from '../../model/call.ts';
import type { Tags } from '../../model/rule.ts';

/** EC2's answers, under the keys that both the SDK and the AWS CLI use. A kind that is absent was not described. */
export interface Descriptions {
  SecurityGroups?: SecurityGroup[];
  SecurityGroupRules?: SecurityGroupRule[];
  VpnConnections?: VpnConnection[];
  RouteTables?: RouteTable[];
  NetworkInterfaces?: NetworkInterface[];
  PrefixLists?: ManagedPrefixList[];
  VpnGateways?: VpnGateway[];
}

export type Kind = keyof Descriptions;

export const idKeys = {
  SecurityGroups: 'GroupId',
  SecurityGroupRules: 'SecurityGroupRuleId',
  VpnConnections: 'VpnConnectionId',
  RouteTables: 'RouteTableId',
  NetworkInterfaces: 'NetworkInterfaceId',
  PrefixLists: 'PrefixListId',
  VpnGateways: 'VpnGatewayId',
} as const satisfies Record<Kind, string>;

export const kinds = Object.keys(idKeys) as Kind[];

/** The account and region that the descriptions give away. A shared VPC shows other accounts' groups, and then none. */
export function scopeOf({ SecurityGroups = [], SecurityGroupRules = [], RouteTables = [] }: Descriptions): Scope {
  const arns = [SecurityGroups[0]?.SecurityGroupArn, SecurityGroupRules[0]?.SecurityGroupRuleArn];
  const [, , , region, first] = arns.find(Boolean)?.split(':') ?? [];
  const named = [
    ...SecurityGroups.map(({ OwnerId }) => OwnerId),
    ...SecurityGroupRules.map((rule) => rule.GroupOwnerId),
  ];
  const owners = new Set(
    [first, ...(named.length > 0 ? named : RouteTables.map(({ OwnerId }) => OwnerId))].filter(Boolean),
  );
  return { account: owners.size === 1 ? [...owners][0] : undefined, region };
}

export function toTags(tags: Tag[] | undefined): Tags {
  return Object.fromEntries(tags?.map(({ Key, Value }) => [Key ?? '', Value ?? '']) ?? []);
}
