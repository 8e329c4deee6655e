import type { Vpn } from '../../evidence/evidence.ts';
import {
  byTerraform,
  type Call,
  type CreateVpnCall,
  callsOf,
  type ModifyTunnelCall,
  succeeded,
} from '../../model/call.ts';
import type { Remedy } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import type { TunnelOptionName } from '../../model/tunnel.ts';
import { isDefaultOption, optionNames } from './tunnels.ts';

export function creationOf({ calls }: Vpn): CreateVpnCall | undefined {
  return callsOf(calls, 'create-vpn').find(succeeded);
}

export function modifiesOf({ calls }: Vpn): ModifyTunnelCall[] {
  return callsOf(calls, 'modify-tunnel').filter(succeeded);
}

/** The guard stores options and no keys, so only a change of options can be reverted. */
export function revertOf(vpn: Vpn, calls: Call[]): Remedy | undefined {
  const revertible = callsOf(calls, 'modify-tunnel').filter(({ options }) => Object.keys(options).length > 0);
  const outsideAddresses = [...new Set(revertible.flatMap(({ outsideAddress }) => outsideAddress ?? []))];
  const last = modifiesOf(vpn).findLast(({ caller }) => caller.kind !== 'guard');
  // The first of the last run, since the guard may have looked between its two tunnels.
  const first = last && callsOf(vpn.applyOf(last), 'modify-tunnel').find(succeeded);
  return first && outsideAddresses.length > 0 ? { kind: 'revert-tunnel', call: first.id, outsideAddresses } : undefined;
}

/** One option that Terraform keeps sending to one tunnel. */
export interface Repeat {
  name: TunnelOptionName;
  value: string;
  last: ModifyTunnelCall;
  calls: ModifyTunnelCall[];
  /** Other writers' calls that set it to something else in between. */
  overwrites: ModifyTunnelCall[];
}

function repeatIn(modifies: ModifyTunnelCall[], name: TunnelOptionName): Repeat[] {
  const sends = modifies.filter(({ options }) => name in options);
  const last = sends.findLast(byTerraform);
  const value = last?.options[name];
  if (!last || value === undefined) return [];
  const isOwn = (call: Call): boolean => call.caller.principal === last.caller.principal;
  const differs = (call: ModifyTunnelCall): boolean => call.options[name] !== value;
  const since = sends.slice(sends.findLastIndex((call) => isOwn(call) && differs(call)) + 1, sends.indexOf(last) + 1);
  const calls = since.filter(isOwn);
  const overwrites = since.filter(differs);
  // To put back one change that someone else made is ordinary.
  const putsBackOnce = overwrites.length === 1 && calls.length === 2;
  return calls.length > 1 && !putsBackOnce ? [{ name, value, last, calls, overwrites }] : [];
}

/** Terraform sends only what it takes to have changed, so an option that it sends twice did not read back. */
export function repeatsOn(vpn: Vpn): Repeat[] {
  const modifies = modifiesOf(vpn);
  const lastOwn = modifies.findLast(byTerraform);
  if (!lastOwn) return [];
  return [...indexBy(modifies, (call) => [call.outsideAddress ?? '']).values()]
    .flatMap((calls) => optionNames.flatMap((name) => repeatIn(calls, name)))
    .filter(({ last }) => vpn.applyOf(lastOwn).includes(last));
}

/** A value that stuck is sent again while the other tunnel gets another: each is being read from the wrong tunnel. */
export function isMisread({ name, value, last, overwrites }: Repeat, vpn: Vpn): boolean {
  const tunnel = vpn.live?.tunnels.find(({ outsideAddress }) => outsideAddress === last.outsideAddress);
  if (overwrites.length > 0 || isDefaultOption(name, value) || tunnel?.options[name] !== value) return false;
  return callsOf(vpn.applyOf(last), 'modify-tunnel').some(
    ({ outsideAddress, options }) => outsideAddress !== last.outsideAddress && (options[name] ?? value) !== value,
  );
}
