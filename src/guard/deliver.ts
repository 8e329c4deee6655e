import { once, union, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { describeError } from '../aws/errors.ts';
import { worstFirst } from '../engine/judge.ts';
import { minute, second } from '../model/time.ts';
import { type Channel, DeliveryError } from '../notify/notice.ts';
import { getFindings, type Ledger, ledgerOf, type TrackedFinding } from '../store/findings.ts';
import { historyExpiry } from '../store/history.ts';
import { concurrency, type Item, type Store } from '../store/store.ts';
import { type Owed, owedTo } from './owed.ts';
import { isDigestDue, isPaced, type Pace, planSendings, type Sending, stormWindow } from './pace.ts';
import type { Runtime } from './runtime.ts';

const lease = 3 * minute;
const longestTurn = 30 * second;
const retryWhenBusy = 15 * second;
const retryWhenDown = minute;
/** After this, a channel that is down is tried by the sweep alone. */
const retryFor = 15 * minute;

/** The ids of the findings of which some channel is still owed word, so that nothing has to read them all. */
const waiting = 'owed';

const paces = 'pace';

/** A crash between the send and the mark is the one way for a message to go out twice. */
async function send(runtime: Runtime, channel: Channel, { notice, settles }: Sending, ledger: Ledger): Promise<void> {
  const thread = await channel.send(notice, notice.kind === 'digest' ? undefined : settles[0]?.told.thread);
  runtime.count('NoticesSent');
  function mark({ tracked: { finding }, told }: Owed): Promise<void> {
    const known = { [channel.name]: { ...told, thread: thread ?? told.thread } };
    return ledger.update(finding.id, (now) => now && { ...now, told: { ...now.told, ...known } });
  }
  await pMap(settles, mark, { concurrency });
}

function reportFailure({ log, count }: Runtime, channel: Channel, error: unknown): void {
  const reason = error instanceof DeliveryError ? error.message : describeError(error);
  log.error('A notice was not delivered, and is kept', { channel: channel.name, reason });
  count('DeliveryFailures');
}

/** Sends what it can, notes that in `pace`, and says when to come back for the rest. */
async function sendInTurn(
  runtime: Runtime,
  channel: Channel,
  ids: string[],
  ledger: Ledger,
  pace: Pace,
): Promise<number | undefined> {
  const { config } = runtime;
  const findings = await ledger.read(ids);
  const start = Date.now();
  const owed = owedTo(channel, findings, config, start).sort((a, b) => worstFirst(a.notice.finding, b.notice.finding));
  const { sendings, restAt } = planSendings(owed, channel, pace, config.notify.digestAfter, start);
  for (const sending of sendings) {
    if (Date.now() - start > longestTurn) return Date.now();
    try {
      await send(runtime, channel, sending, ledger);
      if (channel.digests && isPaced(sending.notice)) pace.sentAt.push(Date.now());
    } catch (error) {
      if (!(error instanceof DeliveryError) || !(error.permanent || error.retryAfterSeconds)) throw error;
      reportFailure(runtime, channel, error);
      if (!error.retryAfterSeconds) continue;
      pace.pausedUntil = Date.now() + error.retryAfterSeconds * second;
      return pace.pausedUntil;
    }
  }
  return restAt;
}

/** One sender at a time has a channel's turn. Gives it, or when to ask again. */
async function askForTurn(store: Store, { name }: Channel, stored: Item<Pace>[]): Promise<Item<Pace> | number> {
  const now = Date.now();
  const last = stored.find(({ key }) => key === name);
  const { sentAt = [], pausedUntil = 0, busyUntil = 0 } = last?.value ?? {};
  if (now < pausedUntil) return pausedUntil;
  const value = { sentAt: sentAt.filter((time) => now - time < stormWindow) };
  const options = { ifRevision: last?.revision ?? null, expiresAt: historyExpiry() };
  const revision =
    now >= busyUntil &&
    (await store.put({ partition: paces, key: name }, { ...value, busyUntil: now + lease }, options));
  return revision ? { key: name, value, revision } : now + retryWhenBusy;
}

interface Left {
  /** The ids of the findings that a channel is still owed word of. */
  left: string[];
  /** When to come back. */
  at?: number;
}

const idsOf = (findings: TrackedFinding[]): string[] => findings.map(({ finding }) => finding.id);

const owedOf = ({ config }: Runtime, channel: Channel, findings: TrackedFinding[]): TrackedFinding[] =>
  owedTo(channel, findings, config, Date.now()).map(({ tracked }) => tracked);

async function deliverTo(
  runtime: Runtime,
  channel: Channel,
  owed: TrackedFinding[],
  asking: Promise<Item<Pace> | number>,
  ledger: Ledger,
): Promise<Left> {
  const { store, config } = runtime;
  let ids = idsOf(owed);
  async function useTurn({ key, value: pace, revision }: Item<Pace>): Promise<number | undefined> {
    try {
      // The one message of a minute must carry all that has piled up, not only what this caller brings.
      if (channel.digests && isDigestDue(pace, config.notify.digestAfter, Date.now()))
        ids = union(
          ids,
          (await store.list(waiting)).map(({ key }) => key),
        );
      return await sendInTurn(runtime, channel, ids, ledger, pace);
    } finally {
      await store.put({ partition: paces, key }, pace, { ifRevision: revision, expiresAt: historyExpiry() });
    }
  }
  try {
    const turn = await asking;
    if (typeof turn === 'number') return { left: ids, at: turn };
    const at = await useTurn(turn);
    return { left: idsOf(owedOf(runtime, channel, await ledger.read(ids))), at };
  } catch (error) {
    reportFailure(runtime, channel, error);
    const isRecent = owed.some(({ openedAt, resolved }) => Date.now() - (resolved?.at ?? openedAt) < retryFor);
    return { left: ids, at: isRecent ? Date.now() + retryWhenDown : undefined };
  }
}

/**
 * Tells each channel what it is owed of these findings. Each goes at its own pace, and none waits for another. Gives
 * the ids of those that have to wait. The ones in `marked` are known to.
 */
export async function deliver(
  runtime: Runtime,
  findings: TrackedFinding[],
  marked = new Set<string>(),
): Promise<string[]> {
  const { store, channels } = runtime;
  const stored = once(() => store.list<Pace>(paces));
  const asked = channels.flatMap((channel) => {
    const owed = owedOf(runtime, channel, findings);
    return owed.length > 0 ? { channel, owed, turn: stored().then((all) => askForTurn(store, channel, all)) } : [];
  });
  // The findings are read again once the turns are taken, since a channel's last sender may have sent them.
  await Promise.allSettled(asked.map(({ turn }) => turn));
  const ledger = ledgerOf(store);
  const turns = await Promise.all(
    asked.map(({ channel, owed, turn }) => deliverTo(runtime, channel, owed, turn, ledger)),
  );
  const left = uniq(turns.flatMap((turn) => turn.left));
  const unmarked = left.filter((id) => !marked.has(id));
  await pMap(unmarked, (key) => store.put({ partition: waiting, key }, {}), { concurrency });
  const times = turns.flatMap(({ at }) => at ?? []);
  if (times.length > 0) await runtime.timers({ deliver: true }, Math.min(...times));
  return left;
}

export async function deliverOwed(runtime: Runtime): Promise<void> {
  const { store } = runtime;
  const marks = await store.list(waiting);
  const ids = marks.map(({ key }) => key);
  const left = new Set(await deliver(runtime, await getFindings(store, ids), new Set(ids)));
  const unmark = ({ key, revision }: (typeof marks)[number]) =>
    left.has(key) || store.delete({ partition: waiting, key }, { ifRevision: revision });
  await pMap(marks, unmark, { concurrency });
}
