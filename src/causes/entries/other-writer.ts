import type { Group } from '../../evidence/evidence.ts';
import { groupResources, ownersOf } from '../../evidence/ownership.ts';
import { hclBlock } from '../../fix/hcl.ts';
import { hcl } from '../../fix/state-edits.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { describeRules } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { flapsIn, isMutual } from './flaps.ts';

function undoingEachOther(group: Group): Problem[] {
  return flapsIn(group).flatMap((flap) => {
    const { added, removed, rules, calls, cut } = flap;
    const twoPipelines = byTerraform(added) && byTerraform(removed);
    const conflicts = twoPipelines ? isMutual(group, flap) : byTerraform(added) || byTerraform(removed);
    if (!conflicts || added.caller.kind === 'guard' || group.deleted) return [];
    const other = (byTerraform(removed) ? added : removed).caller.name;
    const ignore = hclBlock('lifecycle', { ignore_changes: `[${removed.direction}]` });
    return {
      on: group,
      severity: cut ? 'critical' : 'high',
      confidence: 'certain',
      summary: `${describeCaller(added.caller)} keeps adding ${describeRules(rules, 3)}, and ${describeCaller(removed.caller)} keeps removing it.`,
      why: 'Each writer takes the group for its own, and undoes what the other did. No call fails.',
      calls,
      owners: [...ownersOf(group, rules), ...groupResources(group)],
      rules,
      fix: byTerraform(removed)
        ? [
            { text: `Give ${other} a group of its own, and attach both groups to the workload.` },
            {
              text: `Or add this to the group's resource, so that its inline rules leave others alone. Edits to them are then ignored too.`,
              code: hcl(ignore),
            },
          ]
        : [
            {
              text: `Find out why ${other} removes the rule. Then move it to a group that ${other} leaves alone, or take it out of the configuration.`,
            },
          ],
    };
  });
}

export const otherWriterConflict: Cause = {
  name: 'other-writer-conflict',
  watches: ['authorize', 'revoke', 'delete-group'],
  givesWayTo: ['inline-vs-standalone'],
  inCalls: ({ groups }) => groups.flatMap(undoingEachOther),
};
