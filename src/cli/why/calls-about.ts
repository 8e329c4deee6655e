import type { Call } from '../../model/call.ts';
import { callsOn, type Lookup } from '../../sources/cloudtrail/lookup.ts';
import { callsNamed, recentCalls } from '../../sources/cloudtrail/recent-calls.ts';
import type { Clue } from '../../sources/output/error-text.ts';
import { callsBehind, unseen } from './clues.ts';

/** For each kind of call. A request that has not arrived yet is searched for to this depth. */
const mostPages = 10;

/** A replacement deletes one connection and creates another, so its other half is filed under another id. */
const vpnLifecycle = ['CreateVpnConnection', 'DeleteVpnConnection'];

/** From the event history: the calls on the resources that the clues name or lead to. */
export async function callsAbout(clues: Clue[], lookup: Lookup): Promise<Call[]> {
  const calls: Call[] = [];
  const asked = new Set<string>();
  async function addCallsOn(resources: string[]): Promise<void> {
    for (const resource of resources) {
      if (!asked.has(resource)) calls.push(...(await callsOn(lookup, resource)).calls);
      asked.add(resource);
    }
  }

  await addCallsOn(clues.flatMap((clue) => clue.resources));

  // The history cannot be asked for a request id, only searched.
  let sought = unseen(clues, calls).filter((clue) => clue.requestId);
  const isLastSought = (call: Call): boolean => {
    sought = unseen(sought, [call]);
    return sought.length === 0;
  };
  if (sought.length > 0) calls.push(...(await recentCalls(lookup, { mostPages, until: isLastSought })).calls);
  await addCallsOn(clues.flatMap((clue) => callsBehind(clue, calls)).map((call) => call.resource));

  if ([...asked].some((resource) => /^(vpn|cgw)-/.test(resource)))
    calls.push(...(await callsNamed(lookup, vpnLifecycle, { mostPages })).calls);
  return calls;
}
