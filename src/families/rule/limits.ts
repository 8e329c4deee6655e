import type { LivePrefixList } from '../../model/live.ts';
import { anyPort, type Direction, directions, hasPorts, type Rule } from '../../model/rule.ts';
import { pastQuota, type Quota } from '../family.ts';

export const defaultRuleQuota = 60;

interface Usage {
  direction: Direction;
  family: 'ipv4' | 'ipv6';
  count: number;
}

/** AWS's own lists that weigh more than 1, by a part of their names. */
const weights = Object.entries({
  cloudfront: 55,
  'route53-healthchecks': 25,
  'vpc-lattice': 10,
  s3express: 6,
  groundstation: 5,
  'ec2-instance-connect': 2,
});

/** A customer's list counts its maximum size. */
function weightOf(list: LivePrefixList | undefined): number {
  return list?.maxEntries ?? weights.find(([service]) => list?.name?.includes(service))?.[1] ?? 1;
}

/** How much of the quota these distinct rules use. A group peer counts in both address families. */
function quotaUsage(rules: Rule[], prefixLists: LivePrefixList[] = []): Usage[] {
  const counts = { ingress: { ipv4: 0, ipv6: 0 }, egress: { ipv4: 0, ipv6: 0 } };
  for (const { direction, peer, peerKind } of rules) {
    const count = counts[direction];
    if (peerKind === 'prefix-list') {
      const list = prefixLists.find(({ id }) => id === peer);
      count[list?.family ?? 'ipv4'] += weightOf(list);
    }
    if (peerKind === 'ipv4' || peerKind === 'group') count.ipv4++;
    if (peerKind === 'ipv6' || peerKind === 'group') count.ipv6++;
  }
  return directions.flatMap((direction) =>
    (['ipv4', 'ipv6'] as const).map((family) => ({ direction, family, count: counts[direction][family] })),
  );
}

export function overQuota(wanted: Rule[], live: Rule[], quota: number, prefixLists?: LivePrefixList[]): Usage[] {
  return pastQuota(quotaUsage(wanted, prefixLists), quotaUsage(live, prefixLists), quota);
}

export const quota: Quota<Rule> = {
  code: 'RulesPerSecurityGroupLimitExceeded',
  usageOf: (rules, lists) =>
    quotaUsage(rules, lists).map(({ direction, family, count }) => ({
      argument: direction,
      what: `${direction} rules for ${family}`,
      count,
    })),
  limit: {
    of: (ruleQuota) => ruleQuota,
    doubt: (limit) => `If the account's quota is not ${limit}, set ruleQuota in the configuration.`,
  },
  words: {
    why: 'The quota holds for each direction and address family, and a prefix list counts as its maximum size.',
    fix: 'Split the rules over two groups, merge adjacent CIDRs, or have the quota "Inbound or outbound rules per security group" raised.',
  },
  facts: (rules, { prefixLists = [] }) =>
    prefixLists
      .filter((list) => weightOf(list) > 1 && rules.some(({ peer }) => peer === list.id))
      .map((list) => `each rule with ${list.id} (${list.name}) counts as ${weightOf(list)}`),
};

export const longestDescription = 255;

/** What EC2 refuses in a description, such as `"'" (U+0027)`. */
export function descriptionFaults(description = ''): string[] {
  const characters = new Set(description.match(/[^a-zA-Z0-9 ._\-:/()#,@[\]+=&;{}!$*]/gu));
  const codePoint = (character: string): string =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return [
    ...[...characters].map((character) => `${JSON.stringify(character)} (U+${codePoint(character)})`),
    ...(description.length > longestDescription ? [`more than ${longestDescription} characters`] : []),
  ];
}

/** What EC2 refuses in a rule's ports, such as `ICMP code 65535 is outside -1 to 255`. */
export function portFaults({ protocol, fromPort, toPort }: Rule): string[] {
  const outside = (name: string, value: number, least: number, most: number): string[] =>
    value < least || value > most ? [`${name} ${value} is outside ${least} to ${most}`] : [];
  if (protocol === 'icmp' || protocol === 'icmpv6')
    return [
      ...outside('ICMP type', fromPort, anyPort, 255),
      ...outside('ICMP code', toPort, anyPort, 255),
      ...(fromPort === anyPort && toPort > anyPort && toPort <= 255
        ? [`ICMP type -1 needs code -1, not ${toPort}`]
        : []),
    ];
  if (!hasPorts(protocol)) return [];
  const faults = [...new Set([fromPort, toPort])].flatMap((port) => outside('port', port, 0, 65535));
  return faults.length === 0 && fromPort > toPort ? [`from_port ${fromPort} is above to_port ${toPort}`] : faults;
}

/** A group's id or, in a plan, what stands for one that the apply will give. */
const groupReference = /^sg-|^\(unknown |(^|\.)aws(cc)?_\w+\.[\w-]+(\[.*\])?(\.\w+_id)?$/;

/** ModifySecurityGroupRules, unlike an authorize, takes no account before the id. */
export function peerIsNoId({ peerKind, peer, written }: Rule, modifies: boolean): boolean {
  return peerKind === 'group' && (!groupReference.test(peer) || (modifies && (written?.peer.includes('/') ?? false)));
}
