import { uniq } from 'es-toolkit';
import type { Evidence, Vpn } from '../../evidence/evidence.ts';
import { byTerraform, type Call, type CreateVpnCall, callsOf, succeeded } from '../../model/call.ts';
import { indexBy } from '../../model/index-by.ts';
import { vpnWaits } from '../../model/tunnel.ts';
import { creationOf } from './tunnel-history.ts';
import { isGone } from './tunnels.ts';

export function gatewayPair(ends: { customerGateway?: string; gateway?: string } | undefined): string | undefined {
  // A connection for Cloud WAN has no gateway.
  return ends?.customerGateway && `${ends.customerGateway} and ${ends.gateway ?? 'no gateway'}`;
}

/** A connection that Terraform made in place of earlier ones on the same gateways, or in one run for the same site. */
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

const inSameRun = (a: Call, b: Call): boolean =>
  a.caller.session === b.caller.session && Math.abs(a.time - b.time) < vpnWaits.replacement;

/** A delete names no gateway, so where nothing else does, those of a create in the same run are the best guess. */
function guessedPairOf({ calls }: Vpn, createsBySession: Map<string | undefined, CreateVpnCall[]>): string | undefined {
  const [removal] = callsOf(calls, 'delete-vpn');
  if (!removal) return undefined;
  return gatewayPair(createsBySession.get(removal.caller.session)?.find((create) => inSameRun(removal, create)));
}

export function rebuildsIn({ vpns }: Evidence): Rebuild[] {
  const createsBySession = indexBy(
    vpns.flatMap((vpn) => creationOf(vpn) ?? []),
    ({ caller }) => [caller.session],
  );
  const byPair = indexBy(vpns, (vpn) => [knownPairOf(vpn) ?? guessedPairOf(vpn, createsBySession) ?? vpn.id]);
  const byCustomer = indexBy(vpns, (vpn) => [(creationOf(vpn) ?? vpn.live)?.customerGateway ?? []].flat());
  return [...byPair].flatMap(([pair, siblings]) => {
    const creates = siblings.flatMap((vpn) => creationOf(vpn) ?? []).sort((a, b) => a.time - b.time);
    const create = creates.at(-1);
    const vpn = siblings.find(({ id }) => id === create?.resource);
    if (!create || !vpn || !byTerraform(create) || isGone(vpn)) return [];
    const moved = (byCustomer.get(create.customerGateway ?? '') ?? []).filter(({ calls }) =>
      callsOf(calls, 'delete-vpn').some((removal) => inSameRun(removal, create)),
    );
    const replaced = uniq([...siblings, ...moved])
      .flatMap((old) => callsOf(old.calls, 'delete-vpn').flatMap((removal) => ({ vpn: old, removal })))
      .filter(({ removal }) => succeeded(removal))
      .filter(({ removal }) => removal.time <= create.time + (byTerraform(removal) ? vpnWaits.replacement : 0))
      .sort((a, b) => a.removal.time - b.removal.time);
    return replaced.length > 0 ? [{ vpn, pair, create, replaced }] : [];
  });
}
