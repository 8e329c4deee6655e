import { isResourceId } from '../../model/call.ts';
import type { DeclaredWorkload } from '../../model/declaration.ts';
import { fix } from '../../model/fix.ts';
import { isAddress } from '../../model/hcl.ts';
import { type Change, changesOf } from '../../model/plan.ts';
import type { Cause, Problem } from '../cause.ts';

const instanceTypes = ['aws_instance', 'aws_spot_instance_request'];

export const instanceReplacedByGroup: Cause = {
  name: 'instance-replaced-by-group',

  inPlan: ({ plan }) =>
    changesOf(plan.changes, 'workload').flatMap((change): Problem[] => {
      const { action, address, before, forcedBy, unknown } = change;
      if (action !== 'replace' || !before || !instanceTypes.includes(before.type)) return [];
      if (!forcedBy.includes('security_groups')) return [];
      const others = forcedBy.filter((attribute) => attribute !== 'security_groups');
      const how = unknown.includes('security_groups') ? 'is not known until the apply' : 'differs from the state';
      return [
        {
          on: { id: before.resource, kind: 'workload' },
          severity: others.length > 0 ? 'medium' : 'high',
          confidence: 'certain',
          summary: `This plan destroys and recreates ${address} because its security_groups ${how}.`,
          why: 'security_groups takes names and cannot change in place. Given ids, it never reads back as written, so every plan replaces the instance.',
          facts: [{ when: 'plan', text: `${before.resource} is replaced for ${forcedBy.join(', ')}` }],
          fixes: [
            fix(
              `In ${address}, rename security_groups to vpc_security_group_ids, which takes ids and changes in place.`,
              { op: 'swap', address, names: ['security_groups', 'vpc_security_group_ids'] },
              !givesIds(change) && { blank: "Refer to each group's id there, in place of its name." },
            ),
            ...(others.length > 0 ? [fix(`Revert ${others.join(', ')} too, which also forces the replacement.`)] : []),
          ],
          owners: [before],
        },
      ];
    }),
};

const givesIds = ({ after }: Change<DeclaredWorkload>): boolean =>
  after?.groups.every((group) => isResourceId(group) || (isAddress(group) && !group.endsWith('.name'))) ?? false;
