import fc from 'fast-check';
import { rule } from '../support/story.ts';

/** An oracle that shares no code with the product: its own address arithmetic, and EC2's matching rules. */

function numberOf(address) {
  if (address.includes('.')) return address.split('.').reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const [head, tail = []] = address.split('::').map((half) => half.split(':').filter(Boolean));
  const words = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
  return words.reduce((sum, word) => (sum << 16n) | BigInt(`0x${word}`), 0n);
}

function rangeOf(peer) {
  if (!peer.includes('/')) return { space: peer, first: 0n, last: 0n };
  const [address, length] = peer.split('/');
  const bits = address.includes('.') ? 32 : 128;
  const first = numberOf(address);
  return { space: bits, first, last: first + (1n << BigInt(bits - Number(length))) - 1n };
}

function admits(rule, range, { direction, protocol, port, code, space, address }) {
  if (rule.direction !== direction || range.space !== space || address < range.first || address > range.last)
    return false;
  if (rule.protocol !== protocol) return rule.protocol === '-1';
  if (protocol.startsWith('icmp')) return [-1, port].includes(rule.fromPort) && [-1, code].includes(rule.toPort);
  return !['tcp', 'udp'].includes(protocol) || (rule.fromPort <= port && port <= rule.toPort);
}

/** Admission changes only at the edge of a rule, so a packet on each side of every edge stands for all packets. */
function packetsAround(rules) {
  const distinct = (values) => [...new Set(values)];
  const ports = distinct([0, ...rules.flatMap(({ fromPort, toPort }) => [fromPort, fromPort + 1, toPort + 1])]).filter(
    (port) => port >= 0,
  );
  const traffic = [
    ...['tcp', 'udp'].flatMap((protocol) => ports.map((port) => ({ protocol, port }))),
    ...['icmp', 'icmpv6'].flatMap((protocol) =>
      [0, 3, 8].flatMap((port) => [0, 1, 4].map((code) => ({ protocol, port, code }))),
    ),
    { protocol: '50' },
    { protocol: '47' },
  ];
  const places = distinct(rules.map(({ peer }) => peer))
    .map(rangeOf)
    .flatMap(({ space, first, last }) => [first, last + 1n].map((address) => ({ space, address })));
  return ['ingress', 'egress'].flatMap((direction) =>
    places.flatMap((place) => traffic.map((kind) => ({ direction, ...place, ...kind }))),
  );
}

function admitter(rules) {
  const ranges = rules.map(({ peer }) => rangeOf(peer));
  return (packet) => rules.some((rule, index) => admits(rule, ranges[index], packet));
}

/** The packets that `rules` admit, and each list in `alsoBy` too, and that `others` do not. */
export function admittedOnlyBy(rules, others, ...alsoBy) {
  const [admitting, other] = [[rules, ...alsoBy].map(admitter), admitter(others)];
  return packetsAround([...rules, ...others, ...alsoBy.flat()]).filter(
    (packet) => admitting.every((admits) => admits(packet)) && !other(packet),
  );
}

// Small spaces, so that rules often nest in each other and equal each other's halves.
const peer = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(fc.nat(7), fc.integer({ min: 29, max: 32 }))
      .map(([host, length]) => `10.0.0.${host}/${length}`),
  },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.nat(255), fc.nat(255), fc.nat(32)).map(([a, b, length]) => `${a}.${b}.${a}.${b}/${length}`),
  },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.nat(9), fc.nat(128)).map(([word, length]) => `2001:db8:${word}::${word}/${length}`),
  },
  { weight: 1, arbitrary: fc.constantFrom('sg-2', 'pl-1', '0.0.0.0/0', '::/0') },
);

const traffic = fc.oneof(
  fc
    .tuple(fc.constantFrom('tcp', 'udp'), fc.nat(4), fc.constantFrom(0, 1, 2, 5, 65_000))
    .map(([protocol, from, span]) => `${protocol} ${from}:${from + span}`),
  fc.constantFrom('-1 -', '50 -', 'icmp -', 'icmp 3:4', 'icmp 8:-1', 'icmpv6 -', 'icmpv6 3:4', 'tcp 443'),
);

const direction = fc.constantFrom('ingress', 'egress');
const distinctRules = (rules) => [...new Map(rules.map((rule) => [rule.key, rule])).values()];

/** An old resource, a request that keeps some of its peers, and other rules around them. */
export const randomGroup = fc
  .record({
    kind: fc.tuple(direction, traffic),
    peers: fc.array(peer, { minLength: 2, maxLength: 5 }),
    kept: fc.nat(2),
    siblings: fc.array(peer, { maxLength: 3 }),
    others: fc.array(fc.tuple(direction, traffic, peer), { maxLength: 3 }),
  })
  .map(({ kind, peers, kept, siblings, others }) => {
    const like = (peers) => peers.map((peer) => rule(`${kind.join(' ')} ${peer}`));
    const [added, ...old] = distinctRules(like(peers));
    const all = distinctRules([added, ...old, ...like(siblings), ...others.map((words) => rule(words.join(' ')))]);
    return { old, wanted: [...old.slice(0, kept + 1), added], others: all.slice(old.length + 1) };
  })
  .filter(({ old }) => old.length > 0);
