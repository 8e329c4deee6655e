import { xorBy } from 'es-toolkit';
import { assemble, resourcesOf } from '../evidence/assemble.ts';
import { forecast } from '../evidence/forecast/forecast.ts';
import { familiesOf, isHolderKind, isOwn, plainReads, topicsByKind } from '../families/index.ts';
import { isResourceId } from '../model/call.ts';
import { allDeclarations, entriesHeldBy } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import { unionOf } from '../model/live.ts';
import type { Change, Plan } from '../model/plan.ts';
import { judge, type Verdict } from './judge.ts';
import type { Sources } from './verdicts.ts';

/** The entries that a change adds or removes, in a finding's words. */
function touchedBy({ kind, before, after }: Change): string[] {
  const [had, wants] = [entriesHeldBy(before), entriesHeldBy(after)];
  const changed = isHolderKind(kind) ? xorBy(had, wants, ({ key }) => key) : [...had, ...wants];
  const families = familiesOf(kind);
  if (families.length === 0) return [''];
  return families.flatMap((family) =>
    changed.flatMap((entry) => (isOwn(family, entry) ? family.describe([entry]) : [])),
  );
}

/**
 * Holds the account against what an applied plan meant: an audit of just what the plan changed. `told` are the findings
 * that the apply's own calls have given.
 */
export async function verify(plan: Plan, sources: Sources, told: Finding[], passed: boolean): Promise<Verdict> {
  const read = await sources.states();
  // Without a state, that of an apply which passed is what its plan says.
  const states = (read.readable.length === 0 && passed && forecast({ plan }).states) || read;
  const held = new Map(allDeclarations(states).map(({ address, resource }) => [address, resource]));
  const changes = plan.changes.filter(({ action }) => action !== 'no-op');
  const parents = changes
    .flatMap((change) =>
      resourcesOf(change).map((id) => ({
        id: held.get(id) ?? id,
        topic: topicsByKind.get(change.kind),
        entries: touchedBy(change),
      })),
    )
    .filter(({ id }) => isResourceId(id));
  const live = await sources.account?.read(
    unionOf(parents.flatMap(({ id, topic }) => (topic ? plainReads(topic, id) : []))),
  );
  const verdict = judge(
    assemble({ live, states, ruleQuota: sources.ruleQuota, everything: true }),
    'audit',
    Number.POSITIVE_INFINITY,
  );
  const marksOf = ({ resource, entries = [] }: Finding): string[] =>
    entries.map(({ entry }) => `${resource.id} ${entry}`);
  const meant = new Set(parents.flatMap(({ id, entries }) => entries.map((entry) => `${id} ${entry}`)));
  for (const mark of told.flatMap(marksOf)) meant.delete(mark);
  return {
    ...verdict,
    findings: verdict.findings.filter((finding) => marksOf(finding).some((mark) => meant.has(mark))),
    pending: [],
  };
}
