import { isEqual, omit } from 'es-toolkit';
import type { Verdict } from '../engine/judge.ts';
import type { Call } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import { type Sighting, type TrackedFinding, updateFinding } from '../store/findings.ts';
import type { Core } from './runtime.ts';

export type Reason = NonNullable<TrackedFinding['resolved']>['reason'];

export type Update = (tracked: TrackedFinding | undefined) => TrackedFinding | undefined;

/** What is only `info` never alerts, and a problem that has come down to that is over. */
export const isProblem = ({ severity }: Finding): boolean => severity !== 'info';

/** The problems that a verdict shows, settled or not. */
export function problemsIn({ findings, pending }: Verdict): Finding[] {
  return [...findings, ...pending.map(({ finding }) => finding)].filter(isProblem);
}

export function sightingOf({ events }: Finding, states: States, calls: Call[] = []): Sighting {
  const stored = new Set(calls.map(({ id }) => id));
  return {
    unreadable: states.unreadable.map(({ name }) => name),
    firstCall: events.find(({ id }) => stored.has(id))?.id,
  };
}

/** A finding that went away along with a state proves nothing. */
export function lostSight({ unreadable }: Sighting, states: States): boolean {
  return states.unreadable.some(({ name }) => !unreadable.includes(name));
}

/** A problem that comes back after it was resolved starts afresh, and alerts again. */
function stillOrNewlyOpen(tracked: TrackedFinding | undefined, finding: Finding): TrackedFinding {
  return tracked && !tracked.resolved ? tracked : { finding, openedAt: Date.now(), count: 1, histories: {}, told: {} };
}

const lastEventTime = ({ events }: Finding): string => events.at(-1)?.time ?? '';

/** Seeing the same calls again changes nothing, so a look may be repeated. */
export function seenInHistory(history: string, finding: Finding, sighting: Sighting): Update {
  return (tracked) => {
    const open = stillOrNewlyOpen(tracked, finding);
    const count = open.count + Number(lastEventTime(finding) > lastEventTime(open.finding));
    return { ...open, finding, count, histories: { ...open.histories, [history]: sighting } };
  };
}

/** What the calls showed says more than an audit can, so it stays. */
export function seenInAudit(finding: Finding, audit: Sighting): Update {
  return (tracked) => {
    const open = stillOrNewlyOpen(tracked, finding);
    return { ...open, audit, finding: Object.keys(open.histories).length > 0 ? open.finding : finding };
  };
}

/** Neither a history nor an audit resolves what the other still sees. */
function resolvedIfUnseen(tracked: TrackedFinding, reason: Reason): TrackedFinding {
  const seen = tracked.audit || Object.keys(tracked.histories).length > 0;
  return seen ? tracked : { ...tracked, resolved: { at: Date.now(), reason } };
}

export const goneFromAudit: Update = (tracked) => tracked?.audit && resolvedIfUnseen(omit(tracked, ['audit']), 'gone');

/** Replaces or, given a reason, ends what a history saw, unless a newer look has written in the meantime. */
export function rechecked(history: string, read: TrackedFinding, outcome: Sighting | Reason): Update {
  return (tracked) => {
    if (!tracked || tracked.count !== read.count || !isEqual(tracked.histories, read.histories)) return undefined;
    return typeof outcome === 'string'
      ? resolvedIfUnseen({ ...tracked, histories: omit(tracked.histories, [history]) }, outcome)
      : { ...tracked, histories: { ...tracked.histories, [history]: outcome } };
  };
}

const isOpen = (tracked?: TrackedFinding): boolean => tracked !== undefined && !tracked.resolved;

/** Makes a change, writing only if it is one, and logs a finding that opens or is resolved by it. */
export async function track(core: Core, id: string, change: Update): Promise<TrackedFinding[]> {
  let wasOpen = false;
  const tracked = await updateFinding(core.store, id, (before) => {
    wasOpen = isOpen(before);
    const after = change(before);
    return JSON.stringify(after) === JSON.stringify(before) ? undefined : after;
  });
  if (!tracked) return [];
  if (wasOpen !== isOpen(tracked)) {
    const { cause, severity, resource } = tracked.finding;
    const fields = { finding: id, cause, severity, resource: resource.id, reason: tracked.resolved?.reason };
    core.log.info(wasOpen ? 'Finding resolved' : 'Finding opened', fields);
    core.count(wasOpen ? 'FindingsResolved' : 'FindingsOpened');
  }
  return [tracked];
}
