import type { IpPermission, SecurityGroup, SecurityGroupRule, UserIdGroupPair } from '@aws-sdk/client-ec2';
import { entriesWithout } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { LiveGroup } from '../../model/live.ts';
import { type Direction, type PeerKind, type Rule, toRule } from '../../model/rule.ts';
import { toTags } from './descriptions.ts';

const port = (value: number | undefined): number | undefined => (typeof value === 'number' ? value : undefined);

function peerKindOf(rule: SecurityGroupRule): PeerKind {
  if (rule.CidrIpv4) return 'ipv4';
  if (rule.CidrIpv6) return 'ipv6';
  return rule.PrefixListId ? 'prefix-list' : 'group';
}

function fromDescribedRule(rule: SecurityGroupRule, owner: string | undefined): Rule {
  const peerAccount = rule.ReferencedGroupInfo?.UserId ?? undefined;
  return toRule({
    group: rule.GroupId ?? '',
    direction: rule.IsEgress ? 'egress' : 'ingress',
    protocol: rule.IpProtocol ?? '',
    fromPort: port(rule.FromPort),
    toPort: port(rule.ToPort),
    peer: (rule.CidrIpv4 || rule.CidrIpv6 || rule.PrefixListId || rule.ReferencedGroupInfo?.GroupId) ?? '',
    peerKind: peerKindOf(rule),
    peerAccount: peerAccount === (owner ?? rule.GroupOwnerId) ? undefined : peerAccount,
    description: rule.Description ?? undefined,
    id: rule.SecurityGroupRuleId ?? undefined,
    tags: rule.Tags?.length ? toTags(rule.Tags) : undefined,
  });
}

/** A group's permissions as DescribeSecurityGroupRules would give them, but without ids. */
function splitPermissions(group: SecurityGroup): SecurityGroupRule[] {
  const split = (direction: Direction, permission: IpPermission): SecurityGroupRule[] => {
    const { IpProtocol, FromPort, ToPort, IpRanges, Ipv6Ranges, PrefixListIds, UserIdGroupPairs } = permission;
    const traffic = { GroupId: group.GroupId, IsEgress: direction === 'egress', IpProtocol, FromPort, ToPort };
    return [
      ...(IpRanges ?? []).map(({ CidrIp, Description }) => ({ ...traffic, CidrIpv4: CidrIp, Description })),
      ...(Ipv6Ranges ?? []).map(({ CidrIpv6, Description }) => ({ ...traffic, CidrIpv6, Description })),
      ...(PrefixListIds ?? []).map(({ PrefixListId, Description }) => ({ ...traffic, PrefixListId, Description })),
      ...(UserIdGroupPairs ?? []).map(({ Description, ...peer }) => ({
        ...traffic,
        ReferencedGroupInfo: peer,
        Description,
      })),
    ];
  };
  return [
    ...(group.IpPermissions ?? []).flatMap((permission) => split('ingress', permission)),
    ...(group.IpPermissionsEgress ?? []).flatMap((permission) => split('egress', permission)),
  ];
}

export function permissionsOf(group: SecurityGroup): IpPermission[] {
  return [...(group.IpPermissions ?? []), ...(group.IpPermissionsEgress ?? [])];
}

function peerCount({ IpRanges, Ipv6Ranges, PrefixListIds, UserIdGroupPairs }: IpPermission): number {
  return (
    (IpRanges?.length ?? 0) + (Ipv6Ranges?.length ?? 0) + (PrefixListIds?.length ?? 0) + (UserIdGroupPairs?.length ?? 0)
  );
}

const isStale = (peer: UserIdGroupPair | undefined): peer is UserIdGroupPair =>
  Boolean(peer?.PeeringStatus) && peer?.PeeringStatus !== 'active';

function toGroup(group: SecurityGroup, described: SecurityGroupRule[] = []): LiveGroup {
  const permissions = permissionsOf(group);
  const withIds = described.map((rule) => fromDescribedRule(rule, group.OwnerId));
  // The rules may have been described for other groups only, or through a filter.
  const isWhole = withIds.length >= permissions.reduce((count, permission) => count + peerCount(permission), 0);
  const withoutIds = isWhole ? [] : splitPermissions(group).map((rule) => fromDescribedRule(rule, group.OwnerId));
  const stale = [
    ...permissions.flatMap((permission) => permission.UserIdGroupPairs?.filter(isStale) ?? []),
    ...described.map((rule) => rule.ReferencedGroupInfo).filter(isStale),
  ];
  return {
    id: group.GroupId ?? '',
    name: group.GroupName ?? undefined,
    description: group.Description ?? undefined,
    vpc: group.VpcId ?? undefined,
    owner: group.OwnerId ?? undefined,
    tags: toTags(group.Tags),
    rules: isWhole ? withIds : [...withIds, ...entriesWithout(withoutIds, withIds)],
    stalePeers: stale.length > 0 ? [...new Set(stale.map((peer) => peer.GroupId ?? ''))] : undefined,
  };
}

/** A group that only its rules speak of is a group all the same. */
export function toGroups(groups: SecurityGroup[] = [], rules: SecurityGroupRule[] = []): LiveGroup[] {
  const rulesByGroup = indexBy(rules, (rule) => [rule.GroupId ?? '']);
  const described = new Set(groups.map((group) => group.GroupId));
  const implied = [...rulesByGroup]
    .filter(([id]) => !described.has(id))
    .map(([GroupId, [rule]]) => ({ GroupId, OwnerId: rule?.GroupOwnerId }));
  return [...groups, ...implied].map((group) => toGroup(group, rulesByGroup.get(group.GroupId ?? '')));
}
