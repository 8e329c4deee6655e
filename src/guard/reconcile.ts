import pMap from 'p-map';
import type { Verdict } from '../engine/judge.ts';
import { holdingStates, type States } from '../model/declaration.ts';
import { beyond, type Ending, entriesOf, type Finding } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { hour } from '../model/time.ts';
import type { TrackedFinding } from '../store/findings.ts';
import { concurrency } from '../store/store.ts';
import type { Runtime } from './runtime.ts';
import { extentOfAll, lostFromSight, type Seen, seenBy, sighted, track, type Update, type Witness } from './track.ts';

/** How long a state that matters to a finding may hold it as it is. */
export const longestHold = hour;

/** What a history or an audit shows now. */
export interface Sight {
  witness: Witness;
  verdict: Verdict;
  /** The findings that it saw last time, and perhaps others. */
  known: TrackedFinding[];
  /** One read may be stale, so that a problem is less only when a look this much later agrees. */
  confirmAfter: number;
  isDeleted(finding: Finding): boolean;
  /** It rests on a call that has not been judged before. */
  isNew(finding: Finding): boolean;
  /** Too little can be seen of it now to open, change or resolve it. */
  isHeld(finding: Finding, seen?: Seen): boolean;
  /** Whether a call is still there to be judged, and the oldest of a finding's that will be. */
  calls?: { has(id: string): boolean; firstOf(finding: Finding): string | undefined };
}

/** What is only `info` never alerts, and a problem that has come down to that is over. */
export const isProblem = ({ severity }: Finding): boolean => severity !== 'info';

/** The states that showed a finding, and cannot be read now or are no longer configured. */
export function lostStates({ finding, states }: Seen, { readable, leftOut = [] }: States): string[] {
  const shown = states ?? finding.owners.map(({ state }) => state);
  const isCopy = (name: string): boolean => leftOut.some((one) => one.name === name && one.isCopy);
  return shown.filter((name) => !readable.some((state) => state.name === name) && !isCopy(name));
}

/** Two findings with one of these in common are about the same thing. */
function marksOf(finding: Finding): string[] {
  const entries = entriesOf(finding).flatMap(({ entry }) => (entry ? `${finding.resource.id} ${entry}` : []));
  return [...finding.events.map(({ id }) => id), ...entries];
}

function hasOnlyShrunk(before: Finding, now: Finding): boolean {
  const [was, is] = [extentOfAll(before), extentOfAll(now)];
  return before.entries !== undefined && beyond(was, is).length > 0 && beyond(is, was).length === 0;
}

export interface Changes {
  ending: [id: string, Update][];
  seen: [id: string, Update][];
  /** The ids of the findings that are known to be stored. */
  known: Set<string>;
  /** When a later look can confirm that a problem is less. */
  confirmAt: number;
}

/** What becomes of each finding that a witness sees, or saw. */
export function changesOf(runtime: Runtime, sight: Sight): Changes {
  const { witness, verdict, confirmAfter, isDeleted, isNew, isHeld, calls } = sight;
  const { states } = verdict.evidence;
  const now = Date.now();
  const earlier = new Map(sight.known.map((tracked) => [tracked.finding.id, seenBy(witness, tracked)]));
  const changes: Changes = {
    ending: [],
    seen: [],
    known: new Set(earlier.keys()),
    confirmAt: Number.POSITIVE_INFINITY,
  };

  function isConfirmed(seen: Seen): boolean {
    const { goneSince = now } = seen;
    if (now >= goneSince + confirmAfter) return true;
    changes.confirmAt = Math.min(changes.confirmAt, goneSince + confirmAfter);
    changes.seen.push([seen.finding.id, sighted(witness, { ...seen, goneSince })]);
    return false;
  }

  const found = verdict.findings.filter((finding) => isProblem(finding) && (isNew(finding) || !isDeleted(finding)));
  const shown = found.filter((finding) => isNew(finding) || !isHeld(finding, earlier.get(finding.id)));
  const takers = indexBy(shown, (finding) => {
    const before = earlier.get(finding.id)?.finding;
    const had = new Set(before && marksOf(before));
    return marksOf(finding).filter((mark) => !had.has(mark));
  });
  for (const finding of shown) {
    const before = earlier.get(finding.id);
    if (before && hasOnlyShrunk(before.finding, finding) && !isConfirmed(before)) continue;
    const seen = { finding, states: holdingStates(finding.resource.id, states), firstCall: calls?.firstOf(finding) };
    // A failure on a resource that is gone is announced, and then resolved.
    if (isDeleted(finding)) changes.confirmAt = now;
    changes.seen.push([finding.id, sighted(witness, seen)]);
  }

  function endingOf(seen: Seen): Ending | undefined {
    const [taker] = marksOf(seen.finding).flatMap((mark) => takers.get(mark) ?? []);
    if (taker) return { reason: 'replaced', replacedBy: { id: taker.id, cause: taker.cause } };
    if (!isConfirmed(seen)) return undefined;
    if (isDeleted(seen.finding)) return { reason: 'deleted' };
    const isBlind = lostStates(seen, states).length > 0 || (seen.firstCall && !calls?.has(seen.firstCall));
    return { reason: isBlind ? 'expired' : 'gone' };
  }

  const unsettled = verdict.pending.map(({ finding }) => finding).filter(isProblem);
  const [present, awaited] = [
    new Set([...found, ...unsettled].map(({ id }) => id)),
    new Set(unsettled.flatMap(marksOf)),
  ];
  for (const [id, seen] of earlier) {
    if (!seen || present.has(id) || marksOf(seen.finding).some((mark) => awaited.has(mark))) continue;
    const ending = (isDeleted(seen.finding) || !isHeld(seen.finding, seen)) && endingOf(seen);
    if (ending) changes.ending.push([id, lostFromSight(runtime, witness, ending)]);
  }
  return changes;
}

/** Endings come first: once its successor is stored, nothing would show that a finding was replaced. */
export async function makeChanges(runtime: Runtime, { ending, seen, known }: Changes): Promise<TrackedFinding[]> {
  const make = (updates: Changes['seen']) =>
    pMap(updates, ([id, one]) => track(runtime, id, one, known.has(id)), { concurrency });
  return [...(await make(ending)), ...(await make(seen))].flat();
}
