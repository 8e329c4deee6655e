import { chunk } from 'es-toolkit';
import type { Verdict } from '../engine/judge.ts';
import { diagnose } from '../engine/verdicts.ts';
import type { Call } from '../model/call.ts';
import { isBeingApplied } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { minute } from '../model/time.ts';
import { listFindings, openFindings, type Sighting, type TrackedFinding } from '../store/findings.ts';
import { loadCalls } from '../store/history.ts';
import { batchSources } from './batch-sources.ts';
import { deliver } from './deliver.ts';
import { listDue, settleTime } from './due.ts';
import { type Failures, type Runtime, survivors } from './runtime.ts';
import { lostSight, problemsIn, type Reason, rechecked, sightingOf, track } from './track.ts';

const historiesPerRead = 100;

/** What becomes of a sighting. One read may be stale, so a problem is gone only when a later look agrees. */
function outcomeOf(
  runtime: Runtime,
  id: string,
  sighting: Sighting,
  calls: Call[],
  verdict: Verdict,
): Sighting | Reason {
  const { evidence } = verdict;
  const found = problemsIn(verdict).find((finding) => finding.id === id);
  const deleted = evidence.subjects.some((subject) => subject.missing && subject.id === found?.resource.id);
  if (found && !deleted) return sightingOf(found, evidence.states, calls);
  if (!deleted && lostSight(sighting, evidence.states)) return sighting;

  const now = Date.now();
  if (sighting.goneSince === undefined) return { ...sighting, goneSince: now };
  if (now - sighting.goneSince < Math.min(4 * settleTime(runtime), 4 * minute)) return sighting;
  if (deleted) return 'deleted';
  return calls.some((call) => call.id === (sighting.firstCall ?? call.id)) ? 'gone' : 'expired';
}

async function recheck(runtime: Runtime, open: TrackedFinding[]): Promise<Failures> {
  const failures: Failures = new Map();
  const sources = batchSources(runtime, 0);
  const byHistory = [...indexBy(open, ({ histories }) => Object.keys(histories))];
  for (const batch of chunk(byHistory, historiesPerRead)) {
    const named = batch.map(([history, findings]) => ({ history, findings }));
    const loaded = await survivors(named, failures, async (item) => ({
      ...item,
      calls: await loadCalls(runtime.store, item.history),
    }));
    await survivors(loaded, failures, async ({ history, findings, calls }) => {
      const verdict = await diagnose(calls, sources, Date.now());
      for (const tracked of findings) {
        const { id, resource } = tracked.finding;
        const sighting = tracked.histories[history];
        if (!sighting || isBeingApplied(resource.id, verdict.evidence.states, Date.now())) continue;
        await track(runtime, id, rechecked(history, tracked, outcomeOf(runtime, id, sighting, calls, verdict)));
      }
    });
  }
  return failures;
}

/** The net under the queues: it sets lost timers again, resolves what is gone, and sends what is still owed. */
export async function sweep(runtime: Runtime): Promise<void> {
  const overdue = (await listDue(runtime)).filter(({ value }) => value.at <= Date.now());
  await Promise.all(overdue.map(({ key }) => runtime.timers({ history: key })));

  const open = await openFindings(runtime.store);
  runtime.count('OpenFindings', open.length);
  const failures = await recheck(runtime, open);
  await deliver(runtime, await listFindings(runtime.store));
  if (failures.size > 0) throw [...failures.values()][0];
}
