import { judge, type Verdict } from '../engine/judge.ts';
import { needsOfCalls } from '../engine/verdicts.ts';
import { splitIntoApplies } from '../evidence/applies.ts';
import { assemble } from '../evidence/assemble.ts';
import { retriesEndAt } from '../families/index.ts';
import type { Call } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import { needsNothing } from '../model/live.ts';
import { minute } from '../model/time.ts';
import type { Judged } from '../store/judged.ts';

/** What is pending may settle sooner than it says, as when a connection leaves `modifying`. */
const nextLookWithin = 5 * minute;

const idsOf = (items: { id: string }[]): string[] => items.map(({ id }) => id);

function without(calls: Call[], ids: string[]): Call[] {
  const known = new Set(ids);
  return calls.filter(({ id, caller }) => !known.has(id) && caller.kind !== 'guard');
}

export const unjudged = (calls: Call[], { done }: Judged): Call[] => without(calls, done);
export const unseen = (calls: Call[], { done, inDoubt }: Judged): Call[] =>
  without(calls, done.concat(inDoubt?.calls ?? []));

export function restsOn({ events }: Finding, calls: Call[]): boolean {
  const ids = new Set(idsOf(calls));
  return events.length > 0 ? events.some(({ id }) => ids.has(id)) : calls.length > 0;
}

/** Healthy calls, normal errors and the provider's retries of a failure that was seen are not worth a read of EC2. */
export function deservesLook(calls: Call[], judged: Judged, states: States, now: number): boolean {
  if (judged.inDoubt && judged.inDoubt.until <= now) return true;
  const arrivals = new Set(unseen(calls, judged));
  const applies = splitIntoApplies(calls);
  const isRetry = (call: Call): boolean => {
    const seen = (applies.get(call) ?? []).filter((other) => !arrivals.has(other));
    const repeats = seen.some(({ action, error }) => action === call.action && error?.code === call.error?.code);
    return repeats && call.time >= (seen[0]?.time ?? 0) && call.time < retriesEndAt(call, seen);
  };
  const news = [...arrivals].filter((call) => !call.error || !isRetry(call));
  if (news.length === 0) return false;
  if (!needsNothing(needsOfCalls(assemble({ calls: news, states }), []))) return true;
  const { findings } = judge(assemble({ calls, states }), 'calls', Number.POSITIVE_INFINITY);
  return findings.some((finding) => restsOn(finding, news));
}

function judgedBut(calls: Call[], judged: Judged, inDoubt?: Judged['inDoubt']): Judged {
  const open = new Set(inDoubt?.calls);
  return { ...judged, done: idsOf(calls).filter((id) => !open.has(id)), inDoubt };
}

/** Without a look, new calls share the fate of those in doubt. */
export function afterNoLook(calls: Call[], judged: Judged): Judged {
  return judgedBut(calls, judged, judged.inDoubt && { ...judged.inDoubt, calls: idsOf(unjudged(calls, judged)) });
}

/** What is pending stays in doubt. So do new calls, once, when EC2 may have lagged. */
export function afterLook(calls: Call[], judged: Judged, { pending, evidence }: Verdict, now: number): Judged {
  const open = unjudged(calls, judged);
  const arrivals = new Set(idsOf(unseen(calls, judged)));
  const lagging = evidence.subjects.some(
    ({ missing, deleted, calls }) => missing && !deleted && calls.some(({ id }) => arrivals.has(id)),
  );
  const waiting = pending.filter(({ finding }) => restsOn(finding, open));
  if (waiting.length === 0 && !lagging) return judgedBut(calls, judged);
  const inDoubt = lagging ? open : open.filter((call) => waiting.some(({ finding }) => restsOn(finding, [call])));
  return judgedBut(calls, judged, {
    calls: idsOf(inDoubt),
    until: Math.min(now + nextLookWithin, ...waiting.map(({ settlesAt }) => settlesAt)),
  });
}
