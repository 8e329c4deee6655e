import { keysOf, readerOf, topicsByAction } from '../families/index.ts';
import type { Action } from '../model/call.ts';
import { byTerraform, type Call, succeeded } from '../model/call.ts';
import { minute, second } from '../model/time.ts';
import { vpnWaits } from '../model/tunnel.ts';

const longestPause = ({ action }: Call): number =>
  topicsByAction[action].kind === 'vpn' ? vpnWaits.betweenCalls : 5 * minute;

/** Calls that one apply has ready together follow each other at least this closely. */
export const breath = 2 * second;

/** What a call does, and what an apply that makes it cannot have done some time before. */
function marksOf(call: Call): { does: string[]; excludes: string[] } {
  const keys = keysOf(call);
  const marks = (action: Action): string[] => keys.map((key) => `${action} ${key}`);
  return {
    does: keys.length > 0 ? marks(call.action) : [call.action],
    excludes: readerOf(call.action).neverAfter?.flatMap((action) => [action, ...marks(action)]) ?? [],
  };
}

/**
 * Nothing in CloudTrail names a run. So a run is one session's calls, until a long pause or a call that the same apply
 * cannot have made.
 */
export function splitIntoApplies(calls: Call[]): Map<Call, Call[]> {
  const latestBySession = new Map<string, { calls: Call[]; doneAt: Map<string, number> }>();
  const applies = new Map<Call, Call[]>();
  for (const call of calls) {
    const latest = latestBySession.get(call.caller.session);
    const { does, excludes } = marksOf(call);
    const goesOn =
      latest &&
      call.time - (latest.calls.at(-1)?.time ?? 0) <= longestPause(call) &&
      !(
        byTerraform(call) &&
        !call.planned &&
        excludes.some((mark) => call.time - (latest.doneAt.get(mark) ?? call.time) > breath)
      );
    const apply = goesOn ? latest : { calls: [] as Call[], doneAt: new Map() };
    apply.calls.push(call);
    for (const mark of succeeded(call) ? does : []) apply.doneAt.set(mark, call.time);
    latestBySession.set(call.caller.session, apply);
    applies.set(call, apply.calls);
  }
  return applies;
}
