import { groupResources } from '../../evidence/ownership.ts';
import type { DeclaredGroup } from '../../model/declaration.ts';
import { type Fix, fix } from '../../model/fix.ts';
import type { Cause, Problem } from '../cause.ts';
import { keeping, replaceGroupFirst } from '../lifecycle.ts';
import {
  blockedDeletes,
  holderFacts,
  interfacesOf,
  isSurelyUsed,
  plannedRemovals,
  staying,
  usersIn,
  workloadsOf,
} from './group-holders.ts';

export const groupReplacedWhileInUse: Cause = {
  name: 'group-replaced-while-in-use',

  inCalls: (evidence) =>
    blockedDeletes(evidence).flatMap(({ group, calls, settlesAt }): Problem[] => {
      const [owner] = groupResources(group);
      const interfaces = interfacesOf(evidence, group);
      const workloads = workloadsOf(group);
      // A destroy takes a state's workloads first, so one that is still there was waiting for a new group.
      const waiting = workloads.some(({ state }) => state.name === owner?.state.name);
      const replaced = owner?.deposed ? workloads.length > 0 || interfaces !== undefined : waiting;
      if (!owner || !replaced || interfaces?.length === 0) return [];
      return [
        {
          on: group,
          severity: 'high',
          confidence: owner.deposed ? 'certain' : 'likely',
          summary: `Terraform is replacing the group, and cannot delete it while ${usersIn(workloads, interfaces)} uses it.`,
          why: `A new name, description or VPC replaces a group. ${whyStuck(owner.deposed)}`,
          calls,
          facts: holderFacts(workloads, interfaces),
          fixes: [fix('Revert the change of name, description or VPC.'), moveUsers(owner.deposed, owner)],
          owners: [owner, ...workloads],
          doubts: ['CloudTrail does not say which attribute changed. `tfmedic check` on the plan does.'],
          settlesAt,
        },
      ];
    }),

  inPlan: (evidence) =>
    plannedRemovals(evidence).flatMap((removal): Problem[] => {
      const { action, before, after, createFirst } = removal;
      if (action !== 'replace') return [];
      const group = evidence.group(before.resource);
      const { workloads, interfaces } = staying(evidence, group, removal);
      if (workloads.length + interfaces.length === 0) return [];
      const forcedBy = ['name', 'name_prefix', 'description', 'vpc_id'].filter((name) =>
        removal.forcedBy.includes(name),
      );
      const forced = forcedBy.join(', ');
      const edits = (['name', 'description'] as const)
        .filter((name) => forcedBy.includes(name) && after?.[name])
        .map((name) => ({ when: 'plan', text: `${name} changes from "${before[name]}" to "${after?.[name]}"` }));
      return [
        {
          on: group,
          severity: 'high',
          confidence: isSurelyUsed(evidence, { workloads, interfaces }) ? 'certain' : 'likely',
          summary: `This plan replaces the group${forced && ` for its ${forced}`}, but ${usersIn(workloads, interfaces)} uses it, so the delete will fail.`,
          why: whyStuck(createFirst),
          facts: [...edits, ...holderFacts(workloads, interfaces)],
          fixes: [...keeping(removal), moveUsers(createFirst, before)],
          owners: [before, ...workloads],
        },
      ];
    }),
};

function whyStuck(createsFirst = false): string {
  return createsFirst
    ? 'Terraform makes the new group first, but moves only the workloads of its own configuration to it.'
    : 'Terraform deletes the old group before it moves the workloads, EC2 refuses, and the provider retries for 15 minutes by default.';
}

function moveUsers(createsFirst: boolean | undefined, owner: DeclaredGroup): Fix {
  return createsFirst ? fix('Move those users to the new group, and apply again.') : replaceGroupFirst(owner);
}
