import { canonicalCidr } from './cidr.ts';
import type { Entry } from './entry.ts';
import { andMore } from './words.ts';

export const directions = ['ingress', 'egress'] as const;
export type Direction = (typeof directions)[number];
export type PeerKind = 'ipv4' | 'ipv6' | 'prefix-list' | 'group' | 'none';
export type Tags = Record<string, string>;

export const allProtocols = '-1';
export const anyPort = -1;
/** Terraform's placeholder for a value that is unknown until the apply. */
export const unknownValue = '74d93920-';
/** The resource type that holds several peers, is known by its properties, and is replaced on any change. */
export const legacyRuleType = 'aws_security_group_rule';

/** The parts of a rule that EC2 rewrites, as a source wrote them. */
interface Spelling {
  protocol: string;
  fromPort?: number;
  toPort?: number;
  /** A CIDR, a prefix list id, a group id, `account/sg-…`, `self`, or whatever was given in their place. */
  peer: string;
}

export interface RuleSource extends Spelling {
  group: string;
  direction: Direction;
  peerKind: PeerKind;
  peerAccount?: string;
  description?: string;
  /** The `sgr-…` id. */
  id?: string;
  tags?: Tags;
}

/** An atom in canonical form. In a plan, a group or peer that has no id yet goes by its Terraform address. */
export interface Rule extends RuleSource, Entry {
  fromPort: number;
  toPort: number;
  /** Set only where the source's spelling was not canonical. */
  written?: Spelling;
}

const protocolNames = new Map([
  ['all', allProtocols],
  ['1', 'icmp'],
  ['6', 'tcp'],
  ['17', 'udp'],
  ['58', 'icmpv6'],
]);

function canonicalProtocol(protocol: string): string {
  const lowerCase = protocol.toLowerCase();
  return protocolNames.get(lowerCase) ?? lowerCase;
}

/** Under any other protocol EC2 ignores the ports and allows them all. */
export function hasPorts(protocol: string): boolean {
  return protocol === 'tcp' || protocol === 'udp' || protocol === 'icmp' || protocol === 'icmpv6';
}

function canonicalPeer({ peer, peerKind, group }: RuleSource): string {
  if (peerKind === 'ipv4' || peerKind === 'ipv6') return canonicalCidr(peer);
  return peer === 'self' ? group : peer.replace(/^\d{12}\//, '');
}

export function toRule(source: RuleSource): Rule {
  const { group, direction, peerKind, fromPort: writtenFrom = anyPort, toPort: writtenTo = anyPort } = source;
  const protocol = canonicalProtocol(source.protocol);
  const fromPort = hasPorts(protocol) ? writtenFrom : anyPort;
  const toPort = hasPorts(protocol) ? writtenTo : anyPort;
  const peer = canonicalPeer(source);
  const canonical =
    protocol === source.protocol && fromPort === writtenFrom && toPort === writtenTo && peer === source.peer;
  return {
    // A template would keep each piece as an object of its own, for the collector to move.
    key: [group, direction, protocol, fromPort, toPort, peer].join(' '),
    group,
    direction,
    protocol,
    fromPort,
    toPort,
    peer,
    peerKind,
    peerAccount: source.peerAccount ?? (canonical ? undefined : /^(\d{12})\//.exec(source.peer)?.[1]),
    description: source.description || undefined,
    id: source.id,
    tags: source.tags,
    written: canonical
      ? undefined
      : { protocol: source.protocol, fromPort: source.fromPort, toPort: source.toPort, peer: source.peer },
  };
}

export function prefixListsIn(rules: Rule[]): string[] {
  return [...new Set(rules.map((rule) => rule.peer).filter((peer) => /^pl-[0-9a-f]+$/.test(peer)))];
}

export const writtenPeer = ({ written, peer }: Rule): string => written?.peer ?? peer;

export const isIcmp = ({ protocol }: Pick<Rule, 'protocol'>): boolean => protocol.startsWith('icmp');

export const isOpenToAll = ({ peer }: Rule): boolean => peer.endsWith('/0');

/** The rule that AWS gives every new group. */
export const isOpenEgress = (rule: Rule): boolean =>
  rule.direction === 'egress' && rule.protocol === allProtocols && isOpenToAll(rule);

/** A repair's temporary rules carry this at the start of their description. */
export const standInMark = 'tfmedic stand-in';

export function isStandIn(rule: Rule): boolean {
  return rule.description?.startsWith(standInMark) ?? false;
}

/** Such as `tcp 443`, `udp 1000-2000`, `icmp type 8` or `all`. */
export function describeTraffic({ protocol, fromPort, toPort }: Rule): string {
  if (protocol === allProtocols) return 'all';
  if (!hasPorts(protocol)) return `protocol ${protocol}`;
  if (fromPort === anyPort) return protocol;
  if (isIcmp({ protocol })) return `${protocol} type ${fromPort}${toPort === anyPort ? '' : ` code ${toPort}`}`;
  return `${protocol} ${fromPort}${toPort === fromPort ? '' : `-${toPort}`}`;
}

/** Such as `ingress tcp 443 from 10.1.0.0/16, 10.2.0.0/16; egress all to 0.0.0.0/0`. */
export function describeRules(rules: Rule[], mostPeers = Number.POSITIVE_INFINITY): string {
  const peersByTraffic = new Map<string, Set<string>>();
  const shown = rules.slice(0, mostPeers);
  for (const rule of shown) {
    const traffic = `${rule.direction} ${describeTraffic(rule)} ${rule.direction === 'ingress' ? 'from' : 'to'}`;
    peersByTraffic.set(traffic, (peersByTraffic.get(traffic) ?? new Set()).add(rule.peer || 'no peer'));
  }
  const text = [...peersByTraffic].map(([traffic, peers]) => `${traffic} ${[...peers].join(', ')}`).join('; ');
  return text + andMore(rules.length - shown.length);
}
