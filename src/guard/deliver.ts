import { compact } from 'es-toolkit';
import pMap from 'p-map';
import { describeError } from '../aws/errors.ts';
import { worstFirst } from '../engine/judge.ts';
import { minute, second } from '../model/time.ts';
import { type Channel, DeliveryError } from '../notify/notice.ts';
import { getFinding, listFindings, type TrackedFinding, updateFinding } from '../store/findings.ts';
import { historyExpiry } from '../store/history.ts';
import { withLock } from '../store/store.ts';
import { isDigestDue, type Owed, owedTo, type Pace, planSendings, type Sending, stormWindow } from './owed.ts';
import { concurrency, type Runtime } from './runtime.ts';

const lease = 3 * minute;
const longestTurn = 30 * second;
const retryWhenBusy = 15 * second;
const retryWhenDown = minute;
/** After this, a channel that is down is tried by the sweep alone. */
const retryFor = 15 * minute;

function markTold({ store }: Runtime, { name }: Channel, { tracked, notice }: Owed, thread?: string): Promise<unknown> {
  const told = {
    count: notice.count,
    resolved: notice.kind === 'resolved',
    thread: thread ?? tracked.told[name]?.thread,
  };
  return updateFinding(store, tracked.finding.id, (current) =>
    current?.openedAt === tracked.openedAt ? { ...current, told: { ...current.told, [name]: told } } : undefined,
  );
}

/** A crash between the send and the mark is the one way for a message to go out twice. */
async function send(runtime: Runtime, channel: Channel, { notice, settles }: Sending): Promise<void> {
  const known = notice.kind === 'digest' ? undefined : settles[0]?.tracked.told[channel.name];
  const thread = await channel.send(notice, known?.thread);
  runtime.count('NoticesSent');
  await pMap(settles, (owed) => markTold(runtime, channel, owed, thread), { concurrency });
}

function reportFailure({ log, count }: Runtime, channel: Channel, error: unknown): void {
  const reason = error instanceof DeliveryError ? error.message : describeError(error);
  log.error('A notice was not delivered, and is kept', { channel: channel.name, reason });
  count('DeliveryFailures');
}

/** Sends what it can, notes that in `pace`, and says when to come back for the rest. */
async function sendInTurn(runtime: Runtime, channel: Channel, owed: Owed[], pace: Pace): Promise<number | undefined> {
  const start = Date.now();
  const { sendings, restAt } = planSendings(owed, channel, pace, runtime.config.notify.digestAfter, start);
  for (const sending of sendings) {
    if (Date.now() - start > longestTurn) return Date.now();
    try {
      await send(runtime, channel, sending);
      if (channel.digests && sending.notice.kind !== 'repeated') pace.sentAt.push(Date.now());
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
async function takeTurn(runtime: Runtime, channel: Channel, ids: string[]): Promise<number | undefined> {
  const { store, config } = runtime;
  const at = { partition: 'pace', key: channel.name };
  const [stored, findings] = await Promise.all([
    store.get<Pace>(at),
    pMap(ids, (id) => getFinding(store, id), { concurrency }),
  ]);
  const now = Date.now();
  const { sentAt = [], pausedUntil = 0 } = stored?.value ?? {};
  if (now < pausedUntil) return pausedUntil;

  // The one message of a minute must carry all that has piled up, not only what this caller brings.
  const takesPile = channel.digests && isDigestDue({ sentAt }, config.notify.digestAfter, now);
  const owed = owedTo(channel, takesPile ? await listFindings(store) : compact(findings), config, now).sort((a, b) =>
    worstFirst(a.notice.finding, b.notice.finding),
  );
  const pace = { sentAt: sentAt.filter((time) => now - time < stormWindow) };
  try {
    return await sendInTurn(runtime, channel, owed, pace);
  } finally {
    await store.put(at, pace, { expiresAt: historyExpiry() });
  }
}

async function deliverTo(runtime: Runtime, channel: Channel, findings: TrackedFinding[]): Promise<number | undefined> {
  const owed = owedTo(channel, findings, runtime.config, Date.now()).map(({ tracked }) => tracked);
  if (owed.length === 0) return undefined;
  const ids = [...new Set(owed.map(({ finding }) => finding.id))];
  try {
    const outcome = await withLock(runtime.store, `channel ${channel.name}`, lease, () =>
      takeTurn(runtime, channel, ids),
    );
    return outcome === 'busy' ? Date.now() + retryWhenBusy : outcome;
  } catch (error) {
    reportFailure(runtime, channel, error);
    const isRecent = owed.some(({ openedAt, resolved }) => Date.now() - (resolved?.at ?? openedAt) < retryFor);
    return isRecent ? Date.now() + retryWhenDown : undefined;
  }
}

/** Tells each channel what it is owed of these findings. Each goes at its own pace, and none waits for another. */
export async function deliver(runtime: Runtime, findings: TrackedFinding[]): Promise<void> {
  const times = compact(await Promise.all(runtime.channels.map((channel) => deliverTo(runtime, channel, findings))));
  if (times.length > 0) await runtime.timers({ deliver: true }, Math.min(...times));
}
