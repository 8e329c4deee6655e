import { pick } from 'es-toolkit';
import type { Config } from '../config/config.ts';
import { newIn, withNews } from '../config/suppress.ts';
import { beyond, type Extent, entriesOf, extentOf, worstOf } from '../model/finding.ts';
import type { Channel, FindingNotice } from '../notify/notice.ts';
import type { Told, TrackedFinding } from '../store/findings.ts';

/** Nothing is queued for a channel: what it is owed follows from a finding and from what it was last told. */
export interface Owed {
  tracked: TrackedFinding;
  notice: FindingNotice;
  /** What the channel knows once it has the notice. */
  told: Told;
}

type News = Pick<FindingNotice, 'kind' | 'change' | 'missed'>;

/** `shown` is the part of the finding that is not suppressed. */
function newsFor(
  told: Told | undefined,
  { resolved, count }: TrackedFinding,
  all: Extent,
  shown: Extent,
): News | undefined {
  const isFollowing = told !== undefined && !told.resolved;
  if (resolved) return isFollowing ? { kind: 'resolved', missed: told.count === 0 || undefined } : undefined;
  if (Object.keys(shown).length === 0) return undefined;
  if (!isFollowing || told.count === 0) return { kind: 'opened' };
  const { extent: known = all } = told;
  const [worse, better] = [beyond(shown, known), beyond(known, all)];
  if (worse.length === 0 && better.length === 0) return told.count < count ? { kind: 'repeated' } : undefined;
  return {
    kind: worse.length > 0 ? 'worsened' : 'eased',
    change: { worse, better, was: worstOf(Object.values(known)) },
  };
}

/** Routes decide whether a channel hears of a finding. Once it has, it gets the rest of the story. */
export function owedTo(channel: Channel, findings: TrackedFinding[], config: Config, now: number): Owed[] {
  return findings.flatMap((tracked) => {
    const { finding, count, resolved } = tracked;
    const known = tracked.told[channel.name];
    const [all, shown] = [extentOf(entriesOf(finding)), extentOf(newIn(finding, config, now))];
    const news = newsFor(known, tracked, all, shown);
    if (!news) return [];
    const { reason, replacedBy } = resolved ?? {};
    const notice = { ...news, finding: withNews(finding, config, now), count, reason, replacedBy };
    if ((news.kind === 'opened' || news.kind === 'repeated') && !channel.accepts(notice)) return [];
    const earlier = news.kind === 'opened' ? undefined : known;
    const extent = pick(all, Object.keys({ ...earlier?.extent, ...shown }));
    return { tracked, notice, told: { count, resolved: resolved !== undefined, extent, thread: earlier?.thread } };
  });
}
