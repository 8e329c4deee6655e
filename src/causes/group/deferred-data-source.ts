import { fix } from '../../model/fix.ts';
import type { Cause, Problem } from '../cause.ts';
import { deferralsOf } from '../lifecycle.ts';

export const deferredDataSource: Cause = {
  name: 'deferred-data-source',

  inPlan: ({ plan, group }) =>
    plan.changes.flatMap((change): Problem[] => {
      const { kind, address, before } = change;
      if (!before || (kind !== 'rules' && kind !== 'group')) return [];
      return deferralsOf(change, plan).map(({ attribute, read }) => ({
        on: group(before.resource),
        severity: 'high',
        // A plan does not show what a local value is made of, so a reference through one is inferred.
        confidence: 'likely',
        summary: `This plan replaces ${address} only because ${read.address} is not read until the apply.`,
        why: 'A data source with depends_on, its own or that of a module around it, waits whenever a dependency has changes, and in Terraform 0.12 always. Its values are then unknown, and an unknown value forces a replacement.',
        facts: [
          { when: 'plan', text: `${read.address} waits for ${read.dependsOn.join(', ')}` },
          { when: 'plan', text: `${address} is replaced because ${attribute} is unknown` },
        ],
        fixes: [
          fix(
            `Remove depends_on from ${read.address} or its module call. Where the order matters, refer to an attribute of ${read.dependsOn.join(', ')} instead.`,
          ),
        ],
        owners: [before],
      }));
    }),
};
