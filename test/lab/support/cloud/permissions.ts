import { groupBy } from 'es-toolkit';
import ipaddr from 'ipaddr.js';
import { account, Ec2Error } from './query.ts';

/** A rule as DescribeSecurityGroupRules gives it, in the names of EC2's XML. */
export interface LiveRule {
  securityGroupRuleId: string;
  groupId: string;
  isEgress: boolean;
  ipProtocol: string;
  fromPort: number;
  toPort: number;
  cidrIpv4?: string;
  cidrIpv6?: string;
  prefixListId?: string;
  referencedGroupInfo?: { groupId: string; userId: string };
  description?: string;
  tagSet: { key: string; value: string }[];
}

const protocolNames = { 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6', all: '-1' };
const hasPorts = (protocol: string): boolean => ['tcp', 'udp', 'icmp', 'icmpv6'].includes(protocol);
const invalid = (message: string) => new Ec2Error('InvalidParameterValue', message);

const peerOf = (rule): string =>
  rule.cidrIpv4 ?? rule.cidrIpv6 ?? rule.prefixListId ?? rule.referencedGroupInfo.groupId;

/** Equal for two rules of a group that EC2 takes for the same: `ingress tcp 443 10.0.0.0/8`, `egress -1 - ::/0`. */
export function spell(rule): string {
  const range = rule.fromPort === rule.toPort ? rule.fromPort : `${rule.fromPort}:${rule.toPort}`;
  const ports = hasPorts(rule.ipProtocol) ? range : '-';
  return `${rule.isEgress ? 'egress' : 'ingress'} ${rule.ipProtocol} ${ports} ${peerOf(rule)}`;
}

export function duplicateError(rule): Ec2Error {
  const protocol = rule.ipProtocol === '-1' ? 'ALL' : rule.ipProtocol.toUpperCase();
  const ports = hasPorts(rule.ipProtocol) ? `from port: ${rule.fromPort}, to port: ${rule.toPort}, ` : '';
  const text = `the specified rule "peer: ${peerOf(rule)}, ${protocol}, ${ports}ALLOW" already exists`;
  return new Ec2Error('InvalidPermission.Duplicate', text);
}

function network(family, cidr?: string): string | undefined {
  if (cidr === undefined) return undefined;
  if (!family.isValidCIDR(cidr)) throw invalid(`CIDR block ${cidr} is malformed`);
  return `${family.networkAddressFromCIDR(cidr)}/${cidr.split('/')[1]}`;
}

export const canonicalCidr = (cidr?: string) => network(cidr?.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4, cidr);

/** One rule of a request, in the form that EC2 stores. */
export function canonical({ IpProtocol, FromPort, ToPort, Description, ...peer }) {
  const written = IpProtocol.toLowerCase();
  const ipProtocol = protocolNames[written] ?? written;
  if (!hasPorts(ipProtocol) && !/^(-1|\d{1,3})$/.test(ipProtocol))
    throw invalid(`Invalid value '${IpProtocol}' for IP protocol. Unknown protocol.`);
  if (['tcp', 'udp'].includes(ipProtocol) && (FromPort === undefined || ToPort === undefined))
    throw invalid('Invalid value for portRange. Must specify both from and to ports with TCP/UDP.');
  if (!/^[\w .\-:/()#,@[\]+=&;{}!$*]{0,255}$/.test(Description ?? ''))
    throw invalid(
      'Invalid rule description. Valid descriptions are strings less than 256 characters from the following set:  a-zA-Z0-9. _-:/()#,@[]+=&;{}!$*',
    );
  return {
    ipProtocol,
    fromPort: hasPorts(ipProtocol) ? Number(FromPort ?? -1) : -1,
    toPort: hasPorts(ipProtocol) ? Number(ToPort ?? -1) : -1,
    cidrIpv4: network(ipaddr.IPv4, peer.CidrIp ?? peer.CidrIpv4),
    cidrIpv6: network(ipaddr.IPv6, peer.CidrIpv6),
    prefixListId: peer.PrefixListId,
    referencedGroupInfo: peer.ReferencedGroupId && { groupId: peer.ReferencedGroupId, userId: peer.UserId ?? account },
    description: Description || undefined,
  };
}

/** The rules that a request lists, one per peer. */
export function requestedRules(params) {
  const flat = params.IpProtocol && [{ ...params, IpRanges: [{ CidrIp: params.CidrIp }] }];
  return (params.IpPermissions || flat || []).flatMap(({ IpProtocol, FromPort, ToPort, ...peers }) =>
    [
      ...(peers.IpRanges || []),
      ...(peers.Ipv6Ranges || []),
      ...(peers.PrefixListIds || []),
      ...(peers.Groups || []).map((pair) => ({ ...pair, ReferencedGroupId: pair.GroupId ?? pair.GroupName })),
    ].map((peer) => canonical({ IpProtocol, FromPort, ToPort, ...peer })),
  );
}

/** Rules as DescribeSecurityGroups gives them: one permission for each protocol and port range. */
export function toPermissions(rules) {
  const byPorts = groupBy(rules, ({ ipProtocol, fromPort, toPort }) => [ipProtocol, fromPort, toPort].join());
  return Object.values(byPorts).map((same) => {
    const { ipProtocol, fromPort, toPort } = same[0];
    const peers = (field, shape) =>
      same.filter((rule) => rule[field]).map((rule) => ({ ...shape(rule[field]), description: rule.description }));
    return {
      ipProtocol,
      ...(hasPorts(ipProtocol) && { fromPort, toPort }),
      groups: peers('referencedGroupInfo', (pair) => pair),
      ipRanges: peers('cidrIpv4', (cidrIp) => ({ cidrIp })),
      ipv6Ranges: peers('cidrIpv6', (cidrIpv6) => ({ cidrIpv6 })),
      prefixListIds: peers('prefixListId', (prefixListId) => ({ prefixListId })),
    };
  });
}
