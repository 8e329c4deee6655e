import { uniqBy } from 'es-toolkit';
import { isSuppressed } from '../config/suppress.ts';
import type { Finding } from '../model/finding.ts';
import { type Look, lookAt, type RepairContext, type Site, siteOf } from './context.ts';
import { type Repair, revisionOf } from './journal.ts';
import { type Outcome, wordOf } from './outcome.ts';
import { lackOfTrust, lackOfTurn } from './policy.ts';
import { decideOn, type FirstRemedy, seriesFor } from './remedies/index.ts';
import { resumeRepairs, runAndFinish } from './resume.ts';

/** The guard answers a call once. A person may try again after a failure, or accept the risks that were left. */
function isAnswered({ status, partial, sent }: Repair, { actor }: RepairContext): boolean {
  if (status === 'running') return sent > 0;
  return actor === 'guard' || !(partial || ['rolled-back', 'undone', 'stopped'].includes(status));
}

/** Undefined where an earlier repair has answered the call. */
function nextId(series: string, earlier: Repair[], context: RepairContext): string | undefined {
  const attempts = earlier.filter(({ id }) => id.startsWith(series));
  if (attempts.some((attempt) => isAnswered(attempt, context))) return undefined;
  return `${series}-${Math.max(0, ...attempts.map(({ id }) => Number(id.split('-')[1]))) + 1}`;
}

function newRepair(id: string, remedy: FirstRemedy, finding: Finding, look: Look, context: RepairContext): Repair {
  const { subject, readAt } = look;
  const states = uniqBy(subject.declared, ({ state }) => state.name).map(({ state }) => state);
  return {
    id,
    kind: remedy.kind,
    resource: finding.resource,
    region: context.region,
    finding: { ...finding, remedies: [remedy] },
    automatic: context.actor === 'guard',
    status: 'running',
    text: '',
    oldOwner: 'oldOwner' in remedy ? remedy.oldOwner : undefined,
    startedAt: readAt,
    updatedAt: readAt,
    lastCallAt: subject.calls.at(-1)?.time ?? 0,
    revisions: states.map(revisionOf),
    steps: [],
    phaseStart: 0,
    sent: 0,
  };
}

async function applyRemedy(remedy: FirstRemedy, finding: Finding, context: Site): Promise<Outcome[]> {
  const { resource } = finding;
  const { journal, actor } = context;
  const isGuard = actor === 'guard';
  const id = nextId(seriesFor(remedy, resource.id, remedy.call), journal.repairs, context);
  if (!id) return [];
  const look = await lookAt(resource, context);
  const repair = newRepair(id, remedy, finding, look, context);
  if (
    isSuppressed({ ...finding, resource: { ...resource, tags: look.subject.live?.tags } }, context.config, Date.now())
  )
    return isGuard ? [] : [wordOf(repair, 'refused', 'The finding is suppressed.')];

  const veto = async (): Promise<string | undefined> =>
    isGuard ? (lackOfTrust(finding, journal.repairs) ?? lackOfTurn(context, id)) : undefined;
  return runAndFinish({ repair, phase: 'running', decide: decideOn(repair, context), veto }, look, context);
}

/** Makes, proposes or refuses each repair that a finding allows. One that is made already gives no outcome. */
export async function repairFinding(finding: Finding, context: RepairContext): Promise<Outcome[]> {
  if (context.actor === 'guard' && context.config.repair.mode === 'off') return [];
  const outcomes: Outcome[] = [];
  for (const remedy of finding.remedies) {
    const made = await (remedy.kind === 'remove-stand-ins'
      ? resumeRepairs(finding.resource, context)
      : applyRemedy(remedy, finding, await siteOf(finding.resource, context)));
    outcomes.push(...made.map((outcome) => ({ ...outcome, finding: outcome.finding ?? finding })));
  }
  return outcomes;
}
