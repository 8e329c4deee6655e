import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import { describeError } from '../aws/errors.ts';
import { worstFirst } from '../engine/judge.ts';
import { minute, second } from '../model/time.ts';
import { type Channel, DeliveryError } from '../notify/notice.ts';
import { getFindings, type TrackedFinding, updateFinding } from '../store/findings.ts';
import { historyExpiry } from '../store/history.ts';
import { concurrency, withLock } from '../store/store.ts';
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

/** The findings of one turn by their ids, as last read or written. */
type Latest = Map<string, TrackedFinding>;

/** A crash between the send and the mark is the one way for a message to go out twice. */
async function send(runtime: Runtime, channel: Channel, { notice, settles }: Sending, latest: Latest): Promise<void> {
  const thread = await channel.send(notice, notice.kind === 'digest' ? undefined : settles[0]?.told.thread);
  runtime.count('NoticesSent');
  async function mark({ tracked: { finding }, told }: Owed): Promise<void> {
    const known = { [channel.name]: { ...told, thread: thread ?? told.thread } };
    const marked = await updateFinding(
      runtime.store,
      finding.id,
      (now) => now && { ...now, told: { ...now.told, ...known } },
    );
    if (marked) latest.set(finding.id, marked);
  }
  await pMap(settles, mark, { concurrency });
}

function reportFailure({ log, count }: Runtime, channel: Channel, error: unknown): void {
  const reason = error instanceof DeliveryError ? error.message : describeError(error);
  log.error('A notice was not delivered, and is kept', { channel: channel.name, reason });
  count('DeliveryFailures');
}

/** Sends what it can, notes that in `pace`, and says when to come back for the rest. */
async function sendInTurn(runtime: Runtime, channel: Channel, latest: Latest, pace: Pace): Promise<number | undefined> {
  const { config } = runtime;
  const start = Date.now();
  const owed = owedTo(channel, [...latest.values()], config, start).sort((a, b) =>
    worstFirst(a.notice.finding, b.notice.finding),
  );
  const { sendings, restAt } = planSendings(owed, channel, pace, config.notify.digestAfter, start);
  for (const sending of sendings) {
    if (Date.now() - start > longestTurn) return Date.now();
    try {
      await send(runtime, channel, sending, latest);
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

/** The findings are read again under the channel's lock, since its last holder may have sent them. */
async function takeTurn(runtime: Runtime, channel: Channel, latest: Latest): Promise<number | undefined> {
  const { store, config } = runtime;
  const at = { partition: 'pace', key: channel.name };
  async function read(ids: string[]): Promise<void> {
    for (const tracked of await getFindings(store, ids)) latest.set(tracked.finding.id, tracked);
  }
  const [stored] = await Promise.all([store.get<Pace>(at), read([...latest.keys()])]);
  const now = Date.now();
  const { sentAt = [], pausedUntil = 0 } = stored?.value ?? {};
  if (now < pausedUntil) return pausedUntil;

  // The one message of a minute must carry all that has piled up, not only what this caller brings.
  if (channel.digests && isDigestDue({ sentAt }, config.notify.digestAfter, now))
    await read((await store.list(waiting)).flatMap(({ key }) => (latest.has(key) ? [] : key)));
  const pace = { sentAt: sentAt.filter((time) => now - time < stormWindow) };
  try {
    return await sendInTurn(runtime, channel, latest, pace);
  } finally {
    await store.put(at, pace, { expiresAt: historyExpiry() });
  }
}

/** Gives the ids of the findings that the channel is still owed word of, and when to come back. */
async function deliverTo(
  runtime: Runtime,
  channel: Channel,
  findings: TrackedFinding[],
): Promise<{ left: string[]; at?: number }> {
  const owedOf = (all: TrackedFinding[]) =>
    owedTo(channel, all, runtime.config, Date.now()).map(({ tracked }) => tracked);
  const owed = owedOf(findings);
  if (owed.length === 0) return { left: [] };
  const latest: Latest = new Map(owed.map((tracked) => [tracked.finding.id, tracked]));
  const at = await withLock(runtime.store, `channel ${channel.name}`, lease, () =>
    takeTurn(runtime, channel, latest),
  ).then(
    (outcome) => (outcome === 'busy' ? Date.now() + retryWhenBusy : outcome),
    (error) => {
      reportFailure(runtime, channel, error);
      const isRecent = owed.some(({ openedAt, resolved }) => Date.now() - (resolved?.at ?? openedAt) < retryFor);
      return isRecent ? Date.now() + retryWhenDown : undefined;
    },
  );
  return { left: owedOf([...latest.values()]).map(({ finding }) => finding.id), at };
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
  const turns = await Promise.all(runtime.channels.map((channel) => deliverTo(runtime, channel, findings)));
  const left = uniq(turns.flatMap((turn) => turn.left));
  const unmarked = left.filter((id) => !marked.has(id));
  await pMap(unmarked, (key) => runtime.store.put({ partition: waiting, key }, {}), { concurrency });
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
