import type { IpPermission, SecurityGroup, SecurityGroupRule } from '@aws-sdk/client-ec2';
import type { Descriptions } from '../../src/sources/account/descriptions.ts';
import { account, arn, type Block, type Group, prefixList } from './estate.ts';

function permissionOf({ protocol, from, to, description, kind, rules, peering }: Block): IpPermission {
  const peers = (wanted: Block['kind'], key: string, more = {}): object[] =>
    kind === wanted ? rules.map(({ peer }) => ({ Description: description || undefined, ...more, [key]: peer })) : [];
  return {
    IpProtocol: protocol,
    FromPort: from,
    ToPort: to,
    UserIdGroupPairs: peers('group', 'GroupId', { UserId: account, PeeringStatus: peering }),
    IpRanges: peers('ipv4', 'CidrIp'),
    Ipv6Ranges: peers('ipv6', 'CidrIpv6'),
    PrefixListIds: peers('prefix-list', 'PrefixListId'),
  };
}

function describeGroup({ id, name, vpc, blocks }: Group): SecurityGroup {
  return {
    GroupId: id,
    IpPermissionsEgress: blocks.filter(({ direction }) => direction === 'egress').map(permissionOf),
    Tags: [{ Key: 'Name', Value: name }],
    VpcId: vpc,
    SecurityGroupArn: arn(`security-group/${id}`),
    OwnerId: account,
    GroupName: name,
    Description: 'Managed by Terraform',
    IpPermissions: blocks.filter(({ direction }) => direction === 'ingress').map(permissionOf),
  };
}

function describeRules({ id: GroupId, blocks }: Group): SecurityGroupRule[] {
  return blocks.flatMap(({ direction, protocol, from, to, description, kind, rules, peering }) =>
    rules.map(({ id, peer }) => ({
      SecurityGroupRuleId: id,
      GroupId,
      GroupOwnerId: account,
      IsEgress: direction === 'egress',
      IpProtocol: protocol,
      FromPort: from,
      ToPort: to,
      CidrIpv4: kind === 'ipv4' ? peer : undefined,
      CidrIpv6: kind === 'ipv6' ? peer : undefined,
      PrefixListId: kind === 'prefix-list' ? peer : undefined,
      ReferencedGroupInfo: kind === 'group' ? { GroupId: peer, UserId: account, PeeringStatus: peering } : undefined,
      Description: description || undefined,
      Tags: [],
      SecurityGroupRuleArn: arn(`security-group-rule/${id}`),
    })),
  );
}

/** What `aws ec2 describe-*` prints for these groups. */
export function descriptionsOf(groups: Group[]): Descriptions {
  return {
    SecurityGroups: groups.map(describeGroup),
    SecurityGroupRules: groups.flatMap(describeRules),
    PrefixLists: [{ PrefixListId: prefixList, AddressFamily: 'IPv4', MaxEntries: 1, OwnerId: account }],
  };
}
