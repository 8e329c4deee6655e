import { isAddress } from '../../fix/hcl.ts';
import { isResourceId } from '../../model/call.ts';
import type { DeclaredWorkload } from '../../model/declaration.ts';
import { fix, type Hcl, set } from '../../model/fix.ts';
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
              'Use the argument that takes ids and changes in place.',
              set(address, 'vpc_security_group_ids', groupIds(change)),
            ),
          ],
          owners: [before],
        },
      ];
    }),
};

function groupIds({ address, after, before, references }: Change<DeclaredWorkload>): Hcl {
  // A group in another module has no name here, so it goes by its id.
  const module = address.slice(0, address.lastIndexOf(`${before?.type}.`));
  const referred = references.security_groups ?? [];
  const local = referred
    .map((reference) => (reference.startsWith(module) ? reference.slice(module.length) : ''))
    .filter((reference) => /^(data\.)?aws_(default_)?security_group\./.test(reference) && isAddress(reference));
  const groups = after?.groups ?? [];
  if (local.length > 0 && local.length >= groups.length)
    return local.map((reference) => ({ expression: `${reference}.id` }));
  return (groups.length > 0 && groups.every(isResourceId) ? groups : before?.groups.filter(isResourceId)) ?? [];
}
