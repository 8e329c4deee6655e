import type {
  ManagedPrefixList,
  NetworkAcl,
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
  NetworkAcls?: NetworkAcl[];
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
  NetworkAcls: 'NetworkAclId',
  NetworkInterfaces: 'NetworkInterfaceId',
  PrefixLists: 'PrefixListId',
  VpnGateways: 'VpnGatewayId',
} as const satisfies Record<Kind, string>;

export const kinds = Object.keys(idKeys) as Kind[];

/** The account and region that the descriptions give away. A shared VPC shows other accounts' groups, and then none. */
export function scopeOf({ SecurityGroups = [], SecurityGroupRules = [], RouteTables = [] }: Descriptions): Scope {
  const [group, rule] = [SecurityGroups[0], SecurityGroupRules[0]];
  const [, , , region, inArn] = (group?.SecurityGroupArn ?? rule?.SecurityGroupRuleArn)?.split(':') ?? [];
  const account = inArn ?? group?.OwnerId ?? rule?.GroupOwnerId ?? RouteTables[0]?.OwnerId ?? undefined;
  const isOthers = (owner: string | undefined): boolean => Boolean(owner) && owner !== account;
  const isShared =
    SecurityGroups.some(({ OwnerId }) => isOthers(OwnerId)) ||
    SecurityGroupRules.some((one) => isOthers(one.GroupOwnerId));
  return { account: isShared ? undefined : account, region };
}

export function toTags(tags: Tag[] | undefined): Tags {
  return Object.fromEntries(tags?.map(({ Key, Value }) => [Key ?? '', Value ?? '']) ?? []);
}
