import type { Evidence, Vpn } from '../../evidence/evidence.ts';
import { byTerraform, type Call, type CreateVpnCall, callsOf, succeeded } from '../../model/call.ts';
import { indexBy } from '../../model/index-by.ts';
import { vpnWaits } from '../../model/tunnel.ts';
import { creationOf } from './tunnel-history.ts';
import { isGone } from './tunnels.ts';

export function gatewayPair(ends: { customerGateway?: string; gateway?: string } | undefined): string | undefined {
  return ends?.customerGateway && ends.gateway ? `${ends.customerGateway} and ${ends.gateway}` : undefined;
}

/** A connection that Terraform made in place of earlier ones on the same gateways. */
export interface Rebuild {
  vpn: Vpn;
  pair: string;
  create: CreateVpnCall;
  /** Oldest first. */
  replaced: { vpn: Vpn; removal: Call }[];
}

export function knownPairOf(vpn: Vpn): string | undefined {
  return gatewayPair(creationOf(vpn)) ?? gatewayPair(vpn.live);
}

/** A delete names no gateway, so where nothing else does, those of a create in the same run are the best guess. */
function guessedPairOf({ calls }: Vpn, vpns: Vpn[]): string | undefined {
  const [removal] = callsOf(calls, 'delete-vpn');
  if (!removal) return undefined;
  const inSameRun = ({ caller, time }: Call): boolean =>
    caller.session === removal.caller.session && Math.abs(time - removal.time) < vpnWaits.replacement;
  return gatewayPair(vpns.flatMap((vpn) => creationOf(vpn) ?? []).find(inSameRun));
}

export function rebuildsIn({ vpns }: Evidence): Rebuild[] {
  const byPair = indexBy(vpns, (vpn) => [knownPairOf(vpn) ?? guessedPairOf(vpn, vpns) ?? vpn.id]);
  return [...byPair].flatMap(([pair, siblings]) => {
    const creates = siblings.flatMap((vpn) => creationOf(vpn) ?? []).sort((a, b) => a.time - b.time);
    const create = creates.at(-1);
    const vpn = siblings.find(({ id }) => id === create?.resource);
    if (!create || !vpn || !byTerraform(create) || isGone(vpn)) return [];
    const replaced = siblings
      .flatMap((old) => callsOf(old.calls, 'delete-vpn').flatMap((removal) => ({ vpn: old, removal })))
      .filter(({ removal }) => succeeded(removal))
      .filter(({ removal }) => removal.time <= create.time + (byTerraform(removal) ? vpnWaits.replacement : 0))
      .sort((a, b) => a.removal.time - b.removal.time);
    return replaced.length > 0 ? [{ vpn, pair, create, replaced }] : [];
  });
}
