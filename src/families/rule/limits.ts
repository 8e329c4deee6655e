import type { LivePrefixList } from '../../model/live.ts';
import { type Direction, directions, type Rule } from '../../model/rule.ts';

export const defaultRuleQuota = 60;

export interface Usage {
  direction: Direction;
  family: 'ipv4' | 'ipv6';
  count: number;
}

/** A customer's list counts its maximum size. Of AWS's own lists, only CloudFront's is known to weigh more than 1. */
export function weightOf(list: LivePrefixList | undefined): number {
  return list?.maxEntries ?? (list?.name?.includes('cloudfront') ? 55 : 1);
}

/** How much of the quota these distinct rules use. A group peer counts in both address families. */
export function quotaUsage(rules: Rule[], prefixLists: LivePrefixList[] = []): Usage[] {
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

/** The counts that `wanted` would take past the quota. A group that is past it already has had its quota raised. */
export function overQuota(wanted: Rule[], live: Rule[], quota: number, prefixLists?: LivePrefixList[]): Usage[] {
  if (quotaUsage(live, prefixLists).some(({ count }) => count > quota)) return [];
  return quotaUsage(wanted, prefixLists).filter(({ count }) => count > quota);
}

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

/** A group's id or, in a plan, the address of a group that has none yet. */
const groupReference = /^sg-|(^|\.)aws_\w+\.[\w-]+(\[.*\])?$/;

/** ModifySecurityGroupRules, unlike an authorize, takes no account before the id. */
export function peerIsNoId({ peerKind, peer, written }: Rule, modifies: boolean): boolean {
  return peerKind === 'group' && (!groupReference.test(peer) || (modifies && (written?.peer.includes('/') ?? false)));
}
