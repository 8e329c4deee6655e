import { uniq } from 'es-toolkit';
import type { Vpn } from '../../evidence/evidence.ts';
import { byTerraform, type ModifyTunnelCall } from '../../model/call.ts';
import { declarationsOf } from '../../model/declaration.ts';
import { fix } from '../../model/fix.ts';
import { has } from '../../model/toolchain.ts';
import type { TunnelSettings } from '../../model/tunnel.ts';
import type { Cause, Problem } from '../cause.ts';
import { creationOf, modifiesOf } from './tunnel-history.ts';
import {
  type Crossable,
  changeTo,
  crossables,
  crossedBy,
  declaredVpn,
  isGone,
  mixesTunnels,
  optionNames,
  settingOf,
  type VpnChange,
} from './tunnels.ts';

export const vpnKeysCrossed: Cause = {
  name: 'vpn-keys-crossed',

  inCalls: ({ vpns }) =>
    vpns.flatMap((vpn) =>
      crossables.flatMap((attribute): Problem[] => {
        const sends = modifiesOf(vpn).filter((call) => settingOf(call, attribute));
        const calls = sends.slice(-2);
        if (isGone(vpn) || !calls.every(byTerraform) || !endsCrossed(vpn, sends, attribute)) return [];
        const cameBack = vpn.live?.tunnels.some(
          ({ status }) => status?.up && calls.every(({ time }) => (status.changedAt ?? time) >= time),
        );
        if (cameBack) return [];
        return [
          {
            ...crossed(vpn, [attribute], declaredVpn(vpn)?.address),
            summary: `Terraform gave each tunnel the other's ${nouns[attribute]}, so neither matches the far end.`,
            confidence: vpn.live ? 'certain' : 'likely',
            calls,
            owners: declarationsOf(vpn.declared, 'vpn'),
            doubts: vpn.live ? [] : ['The account would show whether the far end was changed to match.'],
          },
        ];
      }),
    ),

  inPlan: ({ vpns, plan }) =>
    vpns.flatMap((vpn) => {
      const change = changeTo(vpn);
      // Where the provider crossed them and not the configuration, that is vpn-tunnels-swapped.
      if (!change || (change.action === 'replace' && has(plan.state.toolchain, 'sortsTunnelsByAddress'))) return [];
      const { before } = change;
      const attributes = crossedBy(change).filter(
        (attribute) => attribute === 'preshared_key' || !mixesTunnels(before, vpn),
      );
      const names = uniq([...attributes, ...crossedOptions(change)]);
      return attributes.map((attribute) => ({
        ...crossed(vpn, names, change.address),
        summary: `This plan gives each tunnel the other's ${nouns[attribute]}. Applying it takes both down.`,
        owners: [before],
        facts: before.tunnels.map(({ outsideAddress }, index) => ({
          when: 'plan',
          text: `tunnel${index + 1} is ${outsideAddress}, whose ${nouns[attribute]} is written as tunnel${2 - index}_${attribute}`,
        })),
      }));
    }),
};

const nouns: Record<Crossable, string> = { preshared_key: 'pre-shared key', inside_cidr: 'inside CIDR' };

/** Whether the last two sends exchanged the tunnels' values, and did not merely exchange them back. */
function endsCrossed(vpn: Vpn, sends: ModifyTunnelCall[], attribute: Crossable): boolean {
  const [one, other] = sends.slice(-2);
  const value = (settings: TunnelSettings): unknown => settingOf(settings, attribute);
  if (!one || !other || one.outsideAddress === other.outsideAddress || value(one) === value(other)) return false;
  const earlier = sends.slice(0, -2);
  const sentTo = ({ outsideAddress }: ModifyTunnelCall): TunnelSettings | undefined =>
    earlier.findLast((call) => call.outsideAddress === outsideAddress);
  // A create names no address. But Terraform sends only changes, so a first value from it must be the other tunnel's.
  const takesFrom = (taker: ModifyTunnelCall, giver: ModifyTunnelCall): boolean => {
    const held = sentTo(giver);
    return (held ? [held] : (creationOf(vpn)?.tunnels ?? [])).map(value).includes(value(taker));
  };
  return takesFrom(one, other) && takesFrom(other, one) && !endsCrossed(vpn, earlier, attribute);
}

/** The other options for which the plan gives each tunnel the value that the other has now. */
function crossedOptions({ before, after }: VpnChange): string[] {
  return optionNames.filter((name) => {
    const [first, second, newFirst, newSecond] = [...before.tunnels, ...(after?.tunnels ?? [])].map(
      ({ options }) => options[name],
    );
    return name !== 'inside_cidr' && first !== second && newFirst === second && newSecond === first;
  });
}

function crossed(vpn: Vpn, attributes: string[], address?: string): Omit<Problem, 'summary'> {
  const pairs = attributes.map((name): [string, string] => [`tunnel1_${name}`, `tunnel2_${name}`]);
  return {
    on: vpn,
    severity: 'critical',
    confidence: 'certain',
    why: 'The configuration numbers the tunnels the other way round from the state. An import does this: it ignores the configuration when it picks tunnel1.',
    fixes: [
      fix(
        `Swap the values of ${pairs.map((names) => names.join(' and ')).join(', of ')}${address ? ` in ${address}` : ''}. Leave every other pair as it is.`,
        pairs.map((names) => ({ op: 'swap', address, names })),
      ),
    ],
  };
}
