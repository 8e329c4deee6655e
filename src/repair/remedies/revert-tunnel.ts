import { pick, sortBy } from 'es-toolkit';
import { callsOf, succeeded } from '../../model/call.ts';
import type { LiveVpn } from '../../model/live.ts';
import type { Tunnel, TunnelOptionName, TunnelOptions } from '../../model/tunnel.ts';
import type { OptionsByTunnel } from '../../store/tunnels.ts';
import type { TunnelStep } from '../step.ts';
import { tunnelObstacle, withDefaults } from '../tunnel-options.ts';
import type { Case, Decision, RemedyOf } from './decision.ts';

function stepBackTo(earlier: TunnelOptions, { outsideAddress, options }: Tunnel): TunnelStep[] {
  const from = withDefaults(options);
  const changed = (Object.keys(earlier) as TunnelOptionName[]).filter((name) => earlier[name] !== from[name]);
  if (changed.length === 0) return [];
  return [{ action: 'modify-tunnel', outsideAddress, from: pick(from, changed), to: pick(earlier, changed) }];
}

function describeValues({ outsideAddress, to }: TunnelStep): string {
  const values = Object.entries(to).map(([name, value]) => `${name} = ${value}`);
  return `${values.join(' and ')} on ${outsideAddress}`;
}

/** A tunnel that is down costs nothing to change, and may come up in time to cover for the other, so it goes first. */
export function setTunnels(
  vpn: LiveVpn,
  optionsOf: (outsideAddress: string) => TunnelOptions | undefined,
  describe: (values: string) => string,
): Decision {
  const downFirst = sortBy(vpn.tunnels, [(tunnel) => Number(tunnel.status?.up ?? true)]);
  const steps = downFirst.flatMap((tunnel) => stepBackTo(optionsOf(tunnel.outsideAddress) ?? {}, tunnel));
  const [first] = steps;
  if (!first) return [];
  const refusal = tunnelObstacle(vpn, first.outsideAddress);
  if (refusal) return { refusal, outcome: 'paused' };
  const text = describe(steps.map(describeValues).join('; '));
  return [{ steps, text, risks: ['Each step takes a tunnel down for minutes.'] }];
}

export function revertTunnel(
  { outsideAddresses }: RemedyOf<'revert-tunnel'>,
  it: Case,
  before?: OptionsByTunnel,
): Decision {
  const { live, calls, applyOf } = it.vpn(it.subject.id);
  const since = callsOf(calls, 'modify-tunnel').filter(
    (call) => call.time >= it.trigger.time && succeeded(call) && call.caller.kind !== 'guard',
  );
  if (!live || !before)
    return { refusal: 'The guard has not seen these tunnels before the change.', instead: it.finding.fix };
  if (since.some((call) => !applyOf(it.trigger).includes(call)))
    return { refusal: 'Someone has changed the tunnels again since.' };
  const setKey = since.some(({ setsKey }) => setsKey);
  const noKeys = 'The change set a key too. The guard keeps no keys, so put that back in Terraform.';
  const optionsOf = (address: string): TunnelOptions | undefined =>
    outsideAddresses.includes(address) && before[address] ? withDefaults(before[address]) : undefined;
  const decision = setTunnels(
    live,
    optionsOf,
    (values) =>
      `Goes back to the options from before the change: ${values}. Write these values in Terraform too. If you only delete the arguments, the next apply changes the tunnels again.${setKey ? ` ${noKeys}` : ''}`,
  );
  const onlySetKey = setKey && since.every(({ options }) => Object.keys(options).length === 0);
  return onlySetKey ? { refusal: noKeys } : decision;
}
