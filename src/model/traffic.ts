import ipaddr from 'ipaddr.js';
import { cidrContains } from './cidr.ts';
import { allProtocols, type Rule, type RuleSource, toRule } from './rule.ts';

/** Under ICMP the two numbers are a type and a code, and no range. */
const hasRange = ({ protocol }: Rule): boolean => protocol === 'tcp' || protocol === 'udp';

const startsInside = (inner: Rule, outer: Rule): boolean => cidrContains(outer.peer, inner.peer.replace(/\/.*/, ''));
const prefixLength = ({ peer }: Rule): number => Number(peer.split('/')[1]);

function holdsPeer(outer: Rule, inner: Rule): boolean {
  return outer.peer === inner.peer || (prefixLength(outer) < prefixLength(inner) && startsInside(inner, outer));
}

function holdsPorts(outer: Rule, inner: Rule): boolean {
  return hasRange(outer)
    ? outer.fromPort <= inner.fromPort && inner.toPort <= outer.toPort
    : outer.fromPort === inner.fromPort && outer.toPort === inner.toPort;
}

/** Some packet may be admitted by both. */
export function overlaps(a: Rule, b: Rule): boolean {
  const portsApart = hasRange(a) && (a.toPort < b.fromPort || b.toPort < a.fromPort);
  const trafficMeets = a.protocol === b.protocol ? !portsApart : [a.protocol, b.protocol].includes(allProtocols);
  return a.direction === b.direction && trafficMeets && (holdsPeer(a, b) || holdsPeer(b, a));
}

function halvesBy(rule: Rule, halves: Partial<RuleSource>[]): Rule[] {
  return halves.map((half) => toRule({ ...rule, ...half, id: undefined, tags: undefined }));
}

function cidrHalves(rule: Rule): Rule[] {
  if (rule.peerKind !== 'ipv4' && rule.peerKind !== 'ipv6') return [];
  const [address, length] = ipaddr.parseCIDR(rule.peer);
  const lower = address.toByteArray();
  if (length === 8 * lower.length) return [];
  const upper = lower.map((byte, index) => (index === length >> 3 ? byte | (0x80 >> (length & 7)) : byte));
  return halvesBy(
    rule,
    [lower, upper].map((bytes) => ({ peer: `${ipaddr.fromByteArray(bytes)}/${length + 1}` })),
  );
}

function portHalves(rule: Rule): Rule[] {
  if (!hasRange(rule) || rule.fromPort >= rule.toPort) return [];
  const middle = (rule.fromPort + rule.toPort) >> 1;
  return halvesBy(rule, [{ toPort: middle }, { fromPort: middle + 1 }]);
}

/** Rules that together admit exactly what `rule` does, none with a key that is taken. Undefined where there are none. */
export function split(rule: Rule, taken: Set<string>): Rule[] | undefined {
  for (const halves of [cidrHalves(rule), portHalves(rule)]) {
    const parts = halves.map((half) => (taken.has(half.key) ? split(half, taken) : [half]));
    if (parts.length > 0 && parts.every((part) => part !== undefined)) return parts.flat();
  }
  return undefined;
}

/** Together these parts of a rule admit all that it does. */
export function covers(parts: Rule[], rule: Rule): boolean {
  const touching = parts.filter((part) => part.protocol === rule.protocol && overlaps(part, rule));
  if (touching.length === 0) return false;
  if (touching.some((part) => holdsPeer(part, rule) && holdsPorts(part, rule))) return true;
  const halves = touching.every((part) => holdsPeer(part, rule)) ? portHalves(rule) : cidrHalves(rule);
  return halves.length > 0 && halves.every((half) => covers(touching, half));
}

/** Every packet that both `removed` and `wanted` admit is still admitted by `others`. */
export function isSpared(wanted: Rule, removed: Rule, others: Rule[]): boolean {
  if (!overlaps(wanted, removed)) return true;
  const admits = (rule: Rule): boolean =>
    covers(others, rule) ||
    others.some((other) => other.protocol === allProtocols && overlaps(other, rule) && holdsPeer(other, rule));
  return admits(wanted) || admits(removed);
}
