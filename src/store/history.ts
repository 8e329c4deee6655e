import type { Call } from '../model/call.ts';
import { day, isoTime } from '../model/time.ts';
import type { Key, Store } from './store.ts';

export const historyDays = 30;
const mostCallsRead = 2000;

export const historyExpiry = (): number => Date.now() + historyDays * day;

/**
 * The name of a resource's history. Connections and their gateways share one, since a replacement spans two ids. So do
 * associations, since most of their calls name no subnet.
 */
export function historyOf(resource: string): string {
  if (/^(subnet|rtbassoc|igw|vgw)-[0-9a-f]+$/.test(resource)) return 'associations';
  return /^(vpn|cgw)-[0-9a-f]+$/.test(resource) ? 'vpn' : resource;
}

/** A create that failed goes by the group's name, so the one that overcomes it is kept under the name as well. */
export const historiesOf = (call: Call): string[] => [
  ...new Set([historyOf(call.resource), ...(call.action === 'create-group' ? [call.name] : [])]),
];

export const placesOf = (call: Call): Key[] =>
  historiesOf(call).map((history) => ({ partition: `calls ${history}`, key: `${isoTime(call.time)} ${call.id}` }));

export async function saveCall(store: Store, call: Call): Promise<void> {
  await Promise.all(placesOf(call).map((at) => store.put(at, call, { expiresAt: historyExpiry() })));
}

/** The latest calls of a history, oldest first. */
export async function loadCalls(store: Store, history: string): Promise<Call[]> {
  return (await store.list<Call>(`calls ${history}`, mostCallsRead)).map(({ value }) => value);
}
