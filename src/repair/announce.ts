import { digest } from '../model/stand-in.ts';
import { day } from '../model/time.ts';
import type { Channel, RepairNotice } from '../notify/notice.ts';
import type { Store } from '../store/store.ts';
import { adviceOf, flagsFor, type Outcome } from './outcome.ts';

function noticeOf({ outcome, finding, repair, text, risks, steps, instead = [] }: Outcome): RepairNotice | undefined {
  if (!finding || outcome === 'paused' || outcome === 'waiting' || outcome === 'needless') return undefined;
  const isShown = outcome === 'proposed' || outcome === 'dry-run';
  const approval = isShown ? [`To approve: tfmedic repair --finding ${finding.id} ${flagsFor({ risks })}`] : [];
  const lines = [text, ...approval, ...adviceOf(instead)];
  return { kind: 'repair', outcome, finding, repair, text: lines.join('\n'), risks, steps };
}

async function sendOnce(notice: RepairNotice, channel: Channel, store: Store): Promise<void> {
  const { finding, repair, outcome, text, risks } = notice;
  const at = {
    partition: 'repair-notices',
    key: `${repair ?? finding.id} ${outcome} ${digest([text, ...risks].join())} ${channel.name}`,
  };
  if (!channel.accepts(notice) || (await store.get(at))) return;
  await channel.send(notice);
  await store.put(at, {}, { expiresAt: Date.now() + 7 * day });
}

/** Tells each channel each outcome once, so it is safe to repeat. Gives the errors of the channels that failed. */
export async function announce(outcomes: Outcome[], channels: Channel[], store: Store): Promise<Error[]> {
  const notices = outcomes.flatMap((outcome) => noticeOf(outcome) ?? []);
  const results = await Promise.allSettled(
    channels.map(async (channel) => {
      for (const notice of notices) await sendOnce(notice, channel, store);
    }),
  );
  return results.flatMap((result) => (result.status === 'rejected' ? result.reason : []));
}
