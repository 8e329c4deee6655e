import type { Verdict } from '../engine/judge.ts';
import { describeScope } from '../model/coverage.ts';
import { isBeingApplied } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import type { TrackedFinding } from '../store/findings.ts';
import type { Store } from '../store/store.ts';
import { changesOf, longestHold, lostStates, makeChanges } from './reconcile.ts';
import type { Runtime } from './runtime.ts';

/** What the last audit of one account and region left. */
interface Audited {
  /** The ids of its open findings. */
  open: string[];
  /** By a finding's id: since when a state has kept audits from opening, changing or resolving it. */
  held: Record<string, number>;
}

const partition = 'audited';

export async function openInAudits(store: Store): Promise<string[]> {
  return (await store.list<Audited>(partition)).flatMap(({ value }) => value.open);
}

/** Brings the findings of one account and region into line with its audit. */
export async function trackAudit(runtime: Runtime, verdict: Verdict, all: TrackedFinding[]): Promise<TrackedFinding[]> {
  const { account, region, states, subjects } = verdict.evidence;
  const at = { partition, key: describeScope(verdict.evidence) };
  const earlier = (await runtime.store.get<Audited>(at))?.value.held ?? {};
  // What could not be read has not been seen to be gone.
  const isRead = ({ resource }: Finding): boolean =>
    resource.kind !== 'acl' || verdict.evidence.live.acls !== undefined;
  const known = all.filter(
    ({ finding, audit }) => audit && finding.account === account && finding.region === region && isRead(finding),
  );
  const [now, held, live] = [Date.now(), {} as Audited['held'], new Set(subjects.map(({ id }) => id))];
  const changes = changesOf(runtime, {
    witness: 'audit',
    verdict,
    known,
    confirmAfter: 0,
    isDeleted: ({ resource }) => !live.has(resource.id) && resource.kind !== 'subnet',
    isNew: () => false,
    isHeld({ id, resource }, seen) {
      if (!isBeingApplied(resource.id, states, now) && !(seen && lostStates(seen, states).length > 0)) return false;
      held[id] = earlier[id] ?? now;
      return now < held[id] + longestHold;
    },
  });
  const tracked = await makeChanges(runtime, changes);
  const latest = new Map([...known, ...tracked].map((one) => [one.finding.id, one]));
  await runtime.store.put<Audited>(at, { open: [...latest].flatMap(([id, { audit }]) => (audit ? id : [])), held });
  return tracked;
}
