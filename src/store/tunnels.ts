import { isEqual } from 'es-toolkit';
import type { LiveVpn } from '../model/live.ts';
import { day } from '../model/time.ts';
import type { TunnelOptions } from '../model/tunnel.ts';
import { historyDays } from './history.ts';
import { type Store, update } from './store.ts';

/** By outside address. Keys are no part of it. */
export type OptionsByTunnel = Record<string, TunnelOptions>;

interface Seen {
  checkedAt: number;
  /** Oldest first. */
  versions: { since: number; options: OptionsByTunnel }[];
}

const partition = 'tunnels';
const versionsKept = 20;

export async function rememberTunnels(store: Store, { id, tunnels }: LiveVpn): Promise<void> {
  const now = Date.now();
  const options = Object.fromEntries(tunnels.map(({ outsideAddress, options }) => [outsideAddress, options]));
  const change = ({ checkedAt, versions }: Seen = { checkedAt: 0, versions: [] }): Seen | undefined => {
    if (!isEqual(versions.at(-1)?.options, options))
      return { checkedAt: now, versions: [...versions, { since: now, options }].slice(-versionsKept) };
    return now - checkedAt > day ? { checkedAt: now, versions } : undefined;
  };
  await update(store, { partition, key: id }, change, { expiryOf: () => now + historyDays * day });
}

/** The options that a connection's tunnels had when the guard last saw them before `time`. */
export async function tunnelsBefore(store: Store, vpn: string, time: number): Promise<OptionsByTunnel | undefined> {
  const seen = await store.get<Seen>({ partition, key: vpn });
  return seen?.value.versions.findLast(({ since }) => since < time)?.options;
}
