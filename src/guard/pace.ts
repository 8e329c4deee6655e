import { partition } from 'es-toolkit';
import { minute } from '../model/time.ts';
import type { Channel, FindingNotice, Notice } from '../notify/notice.ts';
import type { Owed } from './owed.ts';

/** One message, and what it settles. */
export interface Sending {
  notice: Notice;
  settles: Owed[];
}

/** A channel's latest messages. */
export interface Pace {
  sentAt: number[];
  pausedUntil?: number;
  /** Another is sending to it. The turn of one that died lapses then. */
  busyUntil?: number;
}

export const stormWindow = 5 * minute;
const digestGap = minute;

const alone = (owed: Owed): Sending => ({ notice: owed.notice, settles: [owed] });

function listOf({ kind, reason }: FindingNotice): string {
  if (kind === 'resolved') return reason === 'expired' || reason === 'replaced' ? 'closed' : kind;
  return kind === 'opened' ? kind : 'changed';
}

function digestOf(settles: Owed[]): Sending {
  const of = (list: string) => settles.flatMap(({ notice }) => (listOf(notice) === list ? [notice.finding] : []));
  const lists = { opened: of('opened'), changed: of('changed'), resolved: of('resolved'), closed: of('closed') };
  return { notice: { kind: 'digest', ...lists }, settles };
}

/** A repeat makes no new message, and a test must not pass for a real finding in a list. */
export const isPaced = (notice: Notice): boolean =>
  notice.kind === 'digest' || ('finding' in notice && notice.kind !== 'repeated' && !notice.finding.isTest);

const roomIn = ({ sentAt }: Pace, digestAfter: number, now: number): number =>
  digestAfter - sentAt.filter((time) => now - time < stormWindow).length;
const nextDigestAt = ({ sentAt }: Pace): number => (sentAt.at(-1) ?? 0) + digestGap;

export function isDigestDue(pace: Pace, digestAfter: number, now: number): boolean {
  return roomIn(pace, digestAfter, now) <= 0 && now >= nextDigestAt(pace);
}

/** Past `digestAfter` messages in the window, people get one message a minute, with all that has piled up. */
export function planSendings(
  owed: Owed[],
  channel: Channel,
  pace: Pace,
  digestAfter: number,
  now: number,
): { sendings: Sending[]; restAt?: number } {
  const [news, updates] = partition(owed, ({ notice }) => isPaced(notice));
  const room = roomIn(pace, digestAfter, now);
  if (!channel.digests || news.length <= Math.max(room, 0)) return { sendings: [...news, ...updates].map(alone) };

  const nextAt = nextDigestAt(pace);
  if (room <= 0 && now < nextAt) return { sendings: updates.map(alone), restAt: nextAt };
  return { sendings: [...(news.length > 1 ? [digestOf(news)] : news.map(alone)), ...updates.map(alone)] };
}
