import type { Parent } from '../../evidence/evidence.ts';
import { holdersOf, ownersOf } from '../../evidence/ownership.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { type Fix, fix, ignoreChanges } from '../../model/fix.ts';
import type { Problem, SharedCause } from '../cause.ts';
import { type Flap, flapsOn, isMutual } from './flaps.ts';

function fixesFor(parent: Parent, { added, removed, entries: [first] }: Flap): Fix[] {
  const { entry, parent: place } = parent.family.words;
  const other = (byTerraform(removed) ? added : removed).caller.name;
  if (!byTerraform(removed) || !first)
    return [
      fix(
        `Find out why ${other} removes the ${entry}. Then move it to a ${place} that ${other} leaves alone, or take it out of the configuration.`,
      ),
    ];
  return [
    fix(`Give ${other} a ${place} of its own.`),
    fix(
      `Add this to the ${place}'s resource, so that its inline ${entry}s leave others alone.`,
      ignoreChanges(holdersOf(parent)[0]?.address, parent.family.argumentOf(first)),
      { risk: 'Edits to them are then ignored too.' },
    ),
  ];
}

function undoingEachOther(parent: Parent): Problem[] {
  return flapsOn(parent).flatMap((flap) => {
    const { added, removed, entries, calls, cut } = flap;
    const twoPipelines = byTerraform(added) && byTerraform(removed);
    const conflicts = twoPipelines ? isMutual(parent, flap) : byTerraform(added) || byTerraform(removed);
    if (!conflicts || added.caller.kind === 'guard' || parent.deleted) return [];
    return {
      on: parent,
      severity: cut ? 'critical' : 'high',
      // Two pipelines may be two stacks that their states would show to be inline against standalone.
      confidence: twoPipelines ? 'likely' : 'certain',
      summary: `${describeCaller(added.caller)} keeps adding ${parent.family.describe(entries, 3)}, and ${describeCaller(removed.caller)} keeps removing it.`,
      why: `Each writer takes the ${parent.family.words.parent} for its own, and undoes what the other did. No call fails.`,
      calls,
      owners: [...ownersOf(parent, entries), ...holdersOf(parent)],
      entries,
      fixes: fixesFor(parent, flap),
    };
  });
}

export const otherWriter: SharedCause = {
  role: 'other-writer',
  givesWayTo: ['inline-vs-standalone'],
  inCalls: undoingEachOther,
};
