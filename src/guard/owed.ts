import type { Config } from '../config/config.ts';
import { isSuppressed } from '../config/suppress.ts';
import { day, minute } from '../model/time.ts';
import type { Channel, FindingNotice, Notice } from '../notify/notice.ts';
import type { TrackedFinding } from '../store/findings.ts';

/** Nothing is queued for a channel: what it is owed follows from a finding and from what it was last told. */
export interface Owed {
  tracked: TrackedFinding;
  notice: FindingNotice;
}

function kindOwed(
  { told, resolved, count }: TrackedFinding,
  channel: Channel,
  now: number,
): FindingNotice['kind'] | undefined {
  const known = told[channel.name];
  if (!resolved) return known ? (known.count < count ? 'repeated' : undefined) : 'opened';
  // A channel that was down throughout still hears of it, but one that is added later does not.
  return (known ? !known.resolved : now - resolved.at < day) ? 'resolved' : undefined;
}

export function owedTo(channel: Channel, findings: TrackedFinding[], config: Config, now: number): Owed[] {
  return findings.flatMap((tracked) => {
    const { finding, count, resolved } = tracked;
    const kind = kindOwed(tracked, channel, now);
    const notice = kind && { kind, finding, count, reason: resolved?.reason };
    return notice && channel.accepts(notice) && !isSuppressed(finding, config, now) ? [{ tracked, notice }] : [];
  });
}

/** One message, and what it settles. */
export interface Sending {
  notice: Notice;
  settles: Owed[];
}

/** A channel's latest messages. */
export interface Pace {
  sentAt: number[];
  pausedUntil?: number;
}

export const stormWindow = 5 * minute;
const digestGap = minute;

const alone = (owed: Owed): Sending => ({ notice: owed.notice, settles: [owed] });

function digestOf(settles: Owed[]): Sending {
  const of = (kind: FindingNotice['kind']) =>
    settles.flatMap(({ notice }) => (notice.kind === kind ? [notice.finding] : []));
  return { notice: { kind: 'digest', opened: of('opened'), resolved: of('resolved') }, settles };
}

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
  const updates = owed.filter(({ notice }) => notice.kind === 'repeated');
  const news = owed.filter(({ notice }) => notice.kind !== 'repeated');
  const room = roomIn(pace, digestAfter, now);
  if (!channel.digests || news.length <= Math.max(room, 0)) return { sendings: [...news, ...updates].map(alone) };

  const nextAt = nextDigestAt(pace);
  if (room <= 0 && now < nextAt) return { sendings: updates.map(alone), restAt: nextAt };
  // In a digest, a finding that expired would read as one that was fixed.
  const certain = news.filter(({ notice }) => notice.reason !== 'expired');
  const first = certain.length > 1 ? [digestOf(certain)] : (certain.length > 0 ? certain : news).slice(0, 1).map(alone);
  const settled = first.flatMap(({ settles }) => settles).length;
  return { sendings: [...first, ...updates.map(alone)], restAt: settled < news.length ? now + digestGap : undefined };
}
