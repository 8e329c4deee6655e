import { difference, isEqual, uniq, uniqBy } from 'es-toolkit';
import type { Verdict } from '../engine/judge.ts';
import { diagnose } from '../engine/verdicts.ts';
import { inOrder } from '../families/index.ts';
import type { Call } from '../model/call.ts';
import type { Finding } from '../model/finding.ts';
import { minute } from '../model/time.ts';
import type { TrackedFinding } from '../store/findings.ts';
import { historyOf } from '../store/history.ts';
import { type Judged, withOvercome } from '../store/judged.ts';
import type { Batch } from './batch-sources.ts';
import { settleTime } from './due.ts';
import { afterLook, restsOn, unjudged } from './judged.ts';
import type { Look } from './look.ts';
import { aboutCalls, callsBehind, imported, lapseOf, overcomeInFormat1, unownedIn } from './memory.ts';
import { changesOf, isProblem, longestHold, lostStates, makeChanges } from './reconcile.ts';
import type { Runtime } from './runtime.ts';
import { type StatesAbout, usersOf } from './state-index.ts';
import { seenBy } from './track.ts';
import { answersTo, saveWatch, type Watch } from './watch.ts';

/** What calls ask of the states. */
export function marksOf(calls: Call[]): string[] {
  return uniq(
    calls.flatMap(({ action, resource }) => (action.startsWith('delete-') ? [resource, usersOf(resource)] : resource)),
  );
}

interface Diagnosis {
  verdict: Verdict;
  states: StatesAbout;
  marks: string[];
  overcome: string[];
}

/** A cause may turn to another resource, such as a peer, and then the states that hold that one matter too. */
async function diagnosisOf(look: Look, batch: Batch, marks: string[], overcome: string[]): Promise<Diagnosis> {
  const index = await batch.index();
  const states = await index.about(marks);
  // A cause may ask about a resource that has a history of its own.
  const stored = (id: string) => (historyOf(id) === look.history ? [] : batch.storedCalls(historyOf(id)));
  const history = async (id: string) => (await Promise.all([batch.history(id), stored(id)])).flat();
  const verdict = await diagnose(
    withOvercome(look.calls, overcome),
    { ...batch, history, states: async () => states },
    Date.now(),
  );
  const named = uniq([...marks, ...verdict.evidence.named]);
  const mended = imported(verdict.evidence, look.judged, index);
  return mended.length > 0 || index.holdersOf(named).length > states.holders.length
    ? diagnosisOf(look, batch, named, [...overcome, ...mended])
    : { verdict, states, marks: named, overcome };
}

function lostIn({ history, known, watch }: Look, states: StatesAbout, now: number): Watch['lost'] {
  const lost = uniq([
    ...states.holders.flatMap(({ name, version }) => (version === undefined ? name : [])),
    ...known.flatMap((tracked) => seenBy({ history }, tracked) ?? []).flatMap((seen) => lostStates(seen, states)),
  ]);
  const earlier = watch?.lost;
  if (lost.length === 0) return undefined;
  return { states: lost, since: earlier && difference(lost, earlier.states).length === 0 ? earlier.since : now };
}

export interface Examined {
  tracked: TrackedFinding[];
  /** Those that rest on a new call. */
  fresh: Finding[];
  /** To be stored once its findings have been delivered. */
  remembered: Judged;
  watched?: Watch;
}

/** Judges one history, and brings its findings into line with that. */
export async function examine(runtime: Runtime, look: Look, batch: Batch): Promise<Examined> {
  const { history, calls, judged, known } = look;
  const earlier = judged.overcome ?? overcomeInFormat1(calls, judged, known);
  const { verdict, states, marks, overcome } = await diagnosisOf(look, batch, marksOf(calls), earlier);
  const { evidence, needs = {} } = verdict;
  const now = Date.now();
  const lost = lostIn(look, states, now);
  const heldUntil = lost && now < lost.since + longestHold ? lost.since + longestHold : undefined;
  const [news, ids] = [unjudged(calls, judged), new Set(calls.map(({ id }) => id))];
  const problems = verdict.findings.filter(isProblem);
  const behind = callsBehind(problems, calls, verdict, now);
  const lasting = new Set(behind.map(({ id }) => id));
  const missing = new Set(evidence.subjects.flatMap((subject) => (subject.missing ? subject.id : [])));
  const changes = changesOf(runtime, {
    witness: { history },
    verdict,
    known,
    confirmAfter: Math.min(3 * settleTime(runtime), 3 * minute),
    isDeleted: ({ resource }) => missing.has(resource.id),
    isNew: (finding) => restsOn(finding, news),
    isHeld: () => heldUntil !== undefined,
    calls: {
      has: (id) => ids.has(id),
      firstOf: ({ events }: Finding) =>
        (events.find(({ id }) => lasting.has(id)) ?? events.find(({ id }) => ids.has(id)))?.id,
    },
  });

  const until = Math.min(changes.confirmAt, heldUntil ?? Infinity, ...problems.map((one) => lapseOf(one, verdict)));
  function watching(findings: string[]): Watch {
    const isOpen = findings.length > 0;
    const watch = { findings, marks, needs: isOpen ? needs : {}, lookedAt: now, lost };
    const answers = answersTo(watch, states.holders, evidence.live, runtime.config);
    return { ...watch, answers, until: (isOpen || heldUntil) && Number.isFinite(until) ? until : undefined };
  }
  // A finding is in the watch from before it opens until its end has been delivered, so that none is ever left behind.
  const before = uniq([...known.map(({ finding }) => finding.id), ...changes.seen.map(([id]) => id)]);
  await saveWatch(runtime.store, history, watching(before));
  const tracked = uniqBy([...(await makeChanges(runtime, changes)), ...known], ({ finding }) => finding.id);
  const open = tracked.filter((one) => seenBy({ history }, one));
  const after = before.filter((id) => open.some(({ finding }) => finding.id === id));

  // A finding that is held, or that waits for a second look, still rests on what it did.
  const isSettled = after.every((id) => verdict.grounds.has(id)) && changes.confirmAt === Infinity && !heldUntil;
  const hasLapsed = ({ id }: Call): boolean =>
    problems.some((one) => now >= lapseOf(one, verdict) && one.events.some((event) => event.id === id));
  const kept =
    after.length === 0
      ? []
      : inOrder([...behind, ...(isSettled ? [] : (judged.kept ?? []).filter((call) => !hasLapsed(call)))]);
  const unowned = { ...judged.unowned, ...unownedIn(evidence, await batch.index(), now) };
  return {
    tracked,
    fresh: problems.filter((finding) => restsOn(finding, news)),
    remembered: aboutCalls({ ...afterLook(calls, judged, verdict, now), kept, unowned, overcome }, calls),
    watched: isEqual(before, after) ? undefined : watching(after),
  };
}
