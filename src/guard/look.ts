import { uniq } from 'es-toolkit';
import { isSuppressed } from '../config/suppress.ts';
import type { Verdict } from '../engine/judge.ts';
import { diagnose } from '../engine/verdicts.ts';
import { parseJsonText } from '../input/json.ts';
import type { Call } from '../model/call.ts';
import { isBeingApplied, type States } from '../model/declaration.ts';
import { InputError } from '../model/errors.ts';
import { second } from '../model/time.ts';
import { listFindings, type TrackedFinding } from '../store/findings.ts';
import { loadCalls } from '../store/history.ts';
import type { Item } from '../store/store.ts';
import { batchSources } from './batch-sources.ts';
import { deliver } from './deliver.ts';
import { type Due, endLook, getDue, longestWait } from './due.ts';
import {
  afterLook,
  afterNoLook,
  deservesLook,
  type Judged,
  loadJudged,
  restsOn,
  saveJudged,
  unjudged,
} from './judged.ts';
import { type DiagnoseMessage, isDiagnoseMessage } from './queues.ts';
import { type Failures, type Runtime, survivors } from './runtime.ts';
import { isProblem, seenInHistory, sightingOf, track } from './track.ts';

interface Look {
  history: string;
  due: Item<Due>;
  calls: Call[];
  judged: Judged;
}

type Finished = Look & { verdict: Verdict; tracked: TrackedFinding[] };

const lockPoll = 30 * second;
const lookupsPerBatch = 5;

async function close(runtime: Runtime, { history, due }: Look, judged: Judged): Promise<undefined> {
  await saveJudged(runtime.store, history, judged);
  const at = judged.inDoubt?.until;
  await endLook(runtime, due, at === undefined ? undefined : { since: at, at, by: at });
}

/** Gives nothing for a history that is not due, has nothing new to tell, or is still being applied. */
async function begin(runtime: Runtime, history: string, states: () => Promise<States>): Promise<Look | undefined> {
  const due = await getDue(runtime, history);
  if (!due) return undefined;
  const now = Date.now();
  if (due.value.at > now) return void (await runtime.timers({ history }, due.value.at));

  const [calls, judged] = await Promise.all([loadCalls(runtime.store, history), loadJudged(runtime.store, history)]);
  const look = { history, due, calls, judged };
  const read = await states();
  if (!deservesLook(calls, judged, read, now)) return close(runtime, look, afterNoLook(calls, judged));

  const running = unjudged(calls, judged).some(({ resource }) => isBeingApplied(resource, read, now));
  if (!running || now >= due.value.since + longestWait) return look;
  return void (await endLook(runtime, due, { ...due.value, at: now + lockPoll, by: now + lockPoll }));
}

async function trackFindings(runtime: Runtime, look: Look, verdict: Verdict): Promise<Finished> {
  const { history, calls, judged } = look;
  const { states } = verdict.evidence;
  const fresh = verdict.findings.filter((finding) => isProblem(finding) && restsOn(finding, unjudged(calls, judged)));
  const tracking = fresh.map((finding) =>
    track(runtime, finding.id, seenInHistory(history, finding, sightingOf(finding, states, calls))),
  );
  return { ...look, verdict, tracked: (await Promise.all(tracking)).flat() };
}

async function finish(runtime: Runtime, look: Finished): Promise<undefined> {
  const now = Date.now();
  for (const { finding } of look.tracked) {
    const repairable = finding.remedies.length > 0 && !isSuppressed(finding, runtime.config, now);
    if (repairable) await runtime.repairs?.({ finding: finding.id });
  }
  return close(runtime, look, afterLook(look.calls, look.judged, look.verdict, now));
}

/** Diagnoses the histories that are due. Calls are marked as judged last, so a look that dies is simply made again. */
async function look(runtime: Runtime, histories: string[]): Promise<Failures> {
  const failures: Failures = new Map();
  const sources = batchSources(runtime, lookupsPerBatch);
  const named = histories.map((history) => ({ history }));
  const looks = await survivors(named, failures, ({ history }) => begin(runtime, history, sources.states));
  const finished = await survivors(looks, failures, async (look) =>
    trackFindings(runtime, look, await diagnose(look.calls, sources, Date.now())),
  );
  const tracked = finished.flatMap((look) => look.tracked);
  await deliver(runtime, tracked);
  await survivors(finished, failures, (look) => finish(runtime, look));
  return failures;
}

async function timerIn(body: string): Promise<DiagnoseMessage> {
  const message = parseJsonText(body, 'The message');
  if (!isDiagnoseMessage(message)) throw new InputError('The message is not a timer.');
  return message;
}

/** Does what a batch of timers asks for, each thing once. */
export async function answerTimers(runtime: Runtime, bodies: string[]): Promise<PromiseSettledResult<void>[]> {
  const results = await Promise.allSettled(bodies.map(timerIn));
  const timers = results.flatMap((result) => ('value' in result ? [result.value] : []));
  const failures = await look(runtime, uniq(timers.flatMap((timer) => ('history' in timer ? [timer.history] : []))));
  if (timers.some((timer) => 'deliver' in timer)) await deliver(runtime, await listFindings(runtime.store));
  return results.map((result) => {
    if (result.status === 'rejected') return result;
    const reason = 'history' in result.value && failures.get(result.value.history);
    return reason ? { status: 'rejected', reason } : { status: 'fulfilled', value: undefined };
  });
}
