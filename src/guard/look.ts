import { chunk, uniq } from 'es-toolkit';
import { isSuppressed } from '../config/suppress.ts';
import type { Call } from '../model/call.ts';
import { isBeingApplied } from '../model/declaration.ts';
import { second } from '../model/time.ts';
import { getFindings, type TrackedFinding } from '../store/findings.ts';
import { type Judged, loadHistory, saveJudged } from '../store/judged.ts';
import type { Item } from '../store/store.ts';
import { type Batch, batchSources } from './batch-sources.ts';
import { deliver } from './deliver.ts';
import { beginLook, type Due, endLook, longestWait } from './due.ts';
import { type Examined, examine, marksOf } from './examine.ts';
import { afterNoLook, deservesLook, unjudged, unseen } from './judged.ts';
import { type Failures, type Runtime, survivors } from './runtime.ts';
import { getWatch, saveWatch, type Watch } from './watch.ts';

export interface Look {
  history: string;
  due: Item<Due>;
  calls: Call[];
  judged: Judged;
  watch?: Watch;
  /** The findings that it holds open. */
  known: TrackedFinding[];
}

const lockPoll = 30 * second;

async function close(
  runtime: Runtime,
  { history, due }: Pick<Look, 'history' | 'due'>,
  judged: Judged,
): Promise<undefined> {
  await saveJudged(runtime.store, history, judged);
  const at = judged.inDoubt?.until;
  await endLook(runtime, due, at === undefined ? undefined : { since: at, at, by: at });
}

/** Healthy calls may end a finding, and late ones may change what earlier calls meant. That is left to the sweep. */
async function passOver(runtime: Runtime, look: Omit<Look, 'known'>): Promise<undefined> {
  const { history, calls, judged, watch } = look;
  const matters = ({ time }: Call): boolean => !!watch && (watch.findings.length > 0 || time < watch.lookedAt);
  if (watch?.answers && unseen(calls, judged).some(matters))
    await saveWatch(runtime.store, history, { ...watch, answers: undefined });
  return close(runtime, look, afterNoLook(calls, judged));
}

/** Gives nothing for a history that is not due, has nothing new to tell, or is still being applied. */
async function begin(runtime: Runtime, history: string, batch: Batch): Promise<Look | undefined> {
  const { store } = runtime;
  const due = await beginLook(runtime, history);
  if (!due) return undefined;
  const [{ calls, judged }, watch, index] = await Promise.all([
    loadHistory(store, history),
    getWatch(store, history),
    batch.index(),
  ]);
  const look = { history, due, calls, judged, watch };
  const states = await index.about(marksOf(calls));
  const now = Date.now();
  if (!due.value.isRecheck && !deservesLook(calls, judged, states, now)) return passOver(runtime, look);

  // Release 0.1.0 stored no watch, so only its findings say which history they belong to.
  const isFormat1 = !watch && (due.value.isRecheck || !judged.overcome);
  const known = isFormat1
    ? (await batch.findings()).filter(({ histories }) => history in histories)
    : await getFindings(store, watch?.findings ?? []);
  const resources = [
    ...unjudged(calls, judged).map(({ resource }) => resource),
    ...known.map(({ finding }) => finding.resource.id),
  ];
  const running = uniq(resources).some((resource) => isBeingApplied(resource, states, now));
  if (!running || now >= due.value.since + longestWait) return { ...look, known };
  return void (await endLook(runtime, due, { ...due.value, at: now + lockPoll, by: now + lockPoll }));
}

/** A look that has been judged. It holds no calls any more. */
type Done = Pick<Look, 'history' | 'due'> & Examined;

async function finish(runtime: Runtime, look: Done): Promise<undefined> {
  for (const finding of look.fresh) {
    const isRepairable = finding.remedies.length > 0 && !finding.isTest;
    if (isRepairable && !isSuppressed(finding, runtime.config, Date.now()))
      await runtime.repairs?.({ finding: finding.id });
  }
  if (look.watched) await saveWatch(runtime.store, look.history, look.watched);
  return close(runtime, look, look.remembered);
}

/** They share a read of EC2, and all their calls are in memory at once. */
const historiesAtOnce = 20;

/** Diagnoses the histories that are due. Calls are marked as judged last, so a look that dies is simply made again. */
export async function look(runtime: Runtime, histories: string[]): Promise<Failures> {
  const failures: Failures = new Map();
  const batch = batchSources(runtime);
  const judge = async (one: Look) => ({ history: one.history, due: one.due, ...(await examine(runtime, one, batch)) });
  const done: Done[] = [];
  for (const some of chunk(histories, historiesAtOnce)) {
    const named = some.map((history) => ({ history }));
    const looks = await survivors(named, failures, ({ history }) => begin(runtime, history, batch));
    done.push(...(await survivors(looks, failures, judge)));
  }
  await deliver(
    runtime,
    done.flatMap(({ tracked }) => tracked),
  );
  await survivors(done, failures, (one) => finish(runtime, one));
  return failures;
}
