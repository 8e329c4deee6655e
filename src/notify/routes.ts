import type { Route } from '../config/config.ts';
import { hasTags } from '../config/suppress.ts';
import { type Finding, isAtLeast } from '../model/finding.ts';
import { second } from '../model/time.ts';
import type { Channel } from './notice.ts';
import { findingsOf, type Notice } from './notice.ts';

export type Send = (notice: Notice, signal: AbortSignal, thread?: string) => Promise<string | undefined>;

interface Sender extends Pick<Channel, 'name' | 'digests'> {
  /** It can change a message that it has sent. */
  updates?: boolean;
  send: Send;
}

/** For one notice, retries included. */
const patience = 15 * second;

/** A sender that gets only the findings that one of its routes matches. With no routes, it gets all above `info`. */
export function routed({ name, digests, updates = false, send }: Sender, routes: Route[]): Channel {
  const matches = (finding: Finding, { severity = 'low', tag }: Route): boolean =>
    isAtLeast(finding.severity, severity) && hasTags(finding, tag);
  const wants = (finding: Finding): boolean =>
    (routes.length > 0 ? routes : [{}]).some((route) => matches(finding, route));
  const narrowed = (notice: Notice): Notice =>
    notice.kind === 'digest'
      ? { ...notice, opened: notice.opened.filter(wants), resolved: notice.resolved.filter(wants) }
      : notice;
  return {
    name,
    digests,
    accepts: (notice) =>
      notice.kind === 'test' || ((updates || notice.kind !== 'repeated') && findingsOf(notice).some(wants)),
    send: (notice, thread) => send(narrowed(notice), AbortSignal.timeout(patience), thread),
  };
}
