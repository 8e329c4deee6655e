import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toRule } from '../../src/model/rule.ts';
import { has } from '../../src/model/toolchain.ts';

const group = 'sg-0a1';
const seeded = { seed: 20270102, numRuns: 2000 };
const port = fc.integer({ min: 0, max: 65535 });

/** Each peer comes as every way to write it. The networks are worked out here, apart from the product's library. */
function network(bits, print) {
  return fc.tuple(fc.bigInt(0n, 2n ** bits - 1n), fc.bigInt(0n, bits)).map(([address, length]) => {
    const base = (address >> (bits - length)) << (bits - length);
    return [address, base].flatMap(print).map((text) => `${text}/${length}`);
  });
}
const parts = (address, count, bits) =>
  Array.from({ length: count }, (_, index) => (address >> (bits * BigInt(count - 1 - index))) % 2n ** bits);
const ipv4 = network(32n, (address) => parts(address, 4, 8n).join('.'));
const ipv6 = network(128n, (address) => {
  const full = parts(address, 8, 16n)
    .map((part) => part.toString(16).padStart(4, '0'))
    .join(':');
  return [full, full.toUpperCase(), new URL(`http://[${full}]`).hostname.slice(1, -1)];
});
const peers = fc.oneof(
  ipv4.map((spellings) => ['ipv4', spellings]),
  ipv6.map((spellings) => ['ipv6', spellings]),
  fc.constant(['group', ['self', group, `123456789012/${group}`]]),
);

const withPorts = (protocols) => fc.tuple(port, port).map((ports) => [protocols, [ports]]);
const portless = (protocols) => fc.tuple(port, port).map((ports) => [protocols, [ports, [0, 0], [-1, -1], []]]);
const traffic = fc.oneof(
  withPorts(['tcp', 'TCP', '6']),
  withPorts(['udp', 'UDP', '17']),
  withPorts(['icmp', '1']),
  fc.constant([
    ['icmpv6', '58'],
    [[], [-1, -1]],
  ]),
  portless(['-1', 'all', 'ALL']),
  portless(['50']),
);

it('gives one atom for every spelling of a rule', () => {
  const property = fc.property(peers, traffic, fc.string(), ([peerKind, spellings], [protocols, ports], text) => {
    const keys = spellings.flatMap((peer, index) =>
      protocols.flatMap((protocol) =>
        ports.map(
          ([fromPort, toPort]) =>
            toRule({
              group,
              direction: 'ingress',
              protocol,
              fromPort,
              toPort,
              peer,
              peerKind,
              description: text.repeat(index),
            }).key,
        ),
      ),
    );
    expect(new Set(keys).size).toBe(1);
  });
  fc.assert(property, seeded);
});

it('gives another atom for any real difference', () => {
  const base = {
    group,
    direction: 'ingress',
    protocol: 'tcp',
    fromPort: 1,
    toPort: 2,
    peer: '10.0.0.0/8',
    peerKind: 'ipv4',
  };
  const edits = [
    {},
    { group: 'sg-2' },
    { direction: 'egress' },
    { protocol: 'udp' },
    { fromPort: 2 },
    { toPort: 1 },
    { peer: '10.0.0.0/9' },
    { peer: '11.0.0.0/8' },
  ];
  expect(new Set(edits.map((edit) => toRule({ ...base, ...edit }).key)).size).toBe(edits.length);
});

it.each([
  [{ provider: '4.23.0' }, true],
  [{ provider: '4.24.0' }, false],
  [{ provider: 'dev' }, undefined],
  [{ providerBelow: '3.28.0' }, true],
  [{ providerBelow: '4.40.0' }, undefined],
  [{ providerFrom: '5.0.0' }, false],
  [{ providerFrom: '3.37.0' }, undefined],
])('dates the provider %j against 4.24', (toolchain, before) => {
  expect(has(toolchain, 'stopsAtMissedRevoke')).toBe(before);
});
