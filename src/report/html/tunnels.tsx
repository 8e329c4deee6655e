import type { VNode } from 'preact';
import { declaredVpn, optionNames } from '../../causes/vpn/tunnels.ts';
import type { Vpn } from '../../evidence/evidence.ts';
import type { DeclaredTunnel } from '../../model/declaration.ts';
import type { Tunnel } from '../../model/tunnel.ts';
import { Panel } from './parts.tsx';

interface Pair {
  declared?: DeclaredTunnel;
  live?: Tunnel;
}

type Reading = (tunnel: DeclaredTunnel) => string | symbol | undefined;

/** By outside address. Where state has none that is live, by EC2's order, as the provider reads them. */
function pairsOf(vpn: Vpn): [Pair, Pair] {
  const [first, second] = declaredVpn(vpn)?.tunnels ?? [];
  const [a, b] = vpn.live?.tunnels ?? [];
  const crossed =
    (b && b.outsideAddress === first?.outsideAddress) || (a && a.outsideAddress === second?.outsideAddress);
  return [
    { declared: first, live: crossed ? b : a },
    { declared: second, live: crossed ? a : b },
  ];
}

/** A key is here only as a symbol that stands for it. */
function Value({ value, known }: { value: ReturnType<Reading>; known: boolean }): VNode {
  if (typeof value === 'string') return <code>{value.replaceAll(',', ', ')}</code>;
  return <span class="quiet">{value ? 'hidden' : known ? 'not given' : 'not read'}</span>;
}

function Cells({ pair, other, read }: { pair: Pair; other: Pair; read: Reading }): VNode {
  const [declared, live, othersLive] = [pair.declared, pair.live, other.live].map((tunnel) => tunnel && read(tunnel));
  const differs = declared !== undefined && live !== undefined && declared !== live;
  return (
    <>
      <td class={differs ? 'differs' : undefined}>
        <Value value={declared} known={pair.declared !== undefined} />
        {differs && <small class="bad">{declared === othersLive ? "the other tunnel's" : 'differs'}</small>}
      </td>
      <td class={differs ? 'differs' : undefined}>
        <Value value={live} known={pair.live !== undefined} />
      </td>
    </>
  );
}

const readings: [string, Reading][] = [
  ['address', ({ outsideAddress }) => outsideAddress],
  ['preshared_key', ({ key }) => key],
  ...optionNames.map((name): [string, Reading] => [name, ({ options }) => options[name]]),
];

export function Tunnels({ vpn }: { vpn: Vpn }): VNode | null {
  const [first, second] = pairsOf(vpn);
  const tunnels = [first.declared, first.live, second.declared, second.live].flatMap((tunnel) => tunnel ?? []);
  if (tunnels.length === 0) return null;
  const heads = [first, second].map(({ live }, index) => (
    <>
      <th scope="col">
        <code>tunnel{index + 1}_*</code>
        <small>in Terraform</small>
      </th>
      <th scope="col">
        <code>{live?.outsideAddress ?? 'tunnel'}</code>{' '}
        {live?.status && <span class={live.status.up ? 'good' : 'bad'}>{live.status.up ? 'up' : 'down'}</span>}
        <small>in AWS{live && `, listed ${live === vpn.live?.tunnels[0] ? 'first' : 'second'}`}</small>
      </th>
    </>
  ));
  return (
    <Panel title="Tunnels">
      <table class="tunnels">
        <thead>
          <tr>
            <th scope="col">Attribute</th>
            {heads}
          </tr>
        </thead>
        <tbody>
          {readings
            .filter(([, read]) => tunnels.some(read))
            .map(([name, read]) => (
              <tr>
                <th scope="row">{name}</th>
                <Cells pair={first} other={second} read={read} />
                <Cells pair={second} other={first} read={read} />
              </tr>
            ))}
        </tbody>
      </table>
    </Panel>
  );
}
