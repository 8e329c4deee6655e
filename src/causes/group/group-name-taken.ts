import { range } from 'es-toolkit';
import { groupNamed } from '../../evidence/complete-calls.ts';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { declaredGroups, groupResources, predates } from '../../evidence/ownership.ts';
import {
  byTerraform,
  type Call,
  type CreateGroupCall,
  callsOf,
  describeCaller,
  failedWith,
  isResourceId,
  succeeded,
} from '../../model/call.ts';
import type { DeclaredGroup } from '../../model/declaration.ts';
import { type Fix, fix, set } from '../../model/fix.ts';
import { type Change, changesOf, type Plan } from '../../model/plan.ts';
import { remembered } from '../../model/remembered.ts';
import { describeRules } from '../../model/rule.ts';
import { minute } from '../../model/time.ts';
import { type Cause, noStateDoubt, type Problem, unnamed, unseenStateDoubt } from '../cause.ts';
import { keeping, replaceGroupFirst } from '../lifecycle.ts';

export const groupNameTaken: Cause = {
  name: 'group-name-taken',
  givesWayTo: ['group-address-shift'],

  inCalls: (evidence) =>
    evidence.groups.flatMap((group) => {
      const calls = callsOf(group.failures, 'create-group').filter(failedWith('InvalidGroup.Duplicate'));
      const call = calls.at(-1);
      return call ? [{ ...refused(evidence, group, call), calls }] : [];
    }),

  inPlan(evidence) {
    const changes = changesOf(evidence.plan.changes, 'group');
    const creates = changes.filter(
      ({ action, after }) => (action === 'create' || action === 'replace') && after?.type === 'aws_security_group',
    );
    if (creates.length === 0) return [];
    const existing =
      evidence.live.groups ?? declaredGroups(evidence).filter(({ state }) => state !== evidence.plan.state);
    const holders = [
      ...changes.flatMap(({ before }) => (before ? { ...before, id: before.resource } : [])),
      ...existing,
    ];
    const rivals = creates.map((change) => ({ ...change.after, id: change.address, change }));
    return creates.flatMap((change) => {
      const { name, vpc } = change.after ?? {};
      return name && vpc
        ? toBeRefused(evidence, change, groupNamed(holders, name, vpc)?.id, groupNamed(rivals, name, vpc)?.change)
        : [];
    });
  },
};

const ownerName = ({ address, state }: DeclaredGroup): string => `${address} (${state.name})`;

function taken(holder: Group, name: string | undefined, outcome: string): Omit<Problem, 'why' | 'fixes'> {
  const { id, live } = holder;
  const exists = isResourceId(id);
  return {
    on: holder,
    severity: 'high',
    confidence: 'certain',
    summary: `Terraform ${outcome} create a group named "${name}": ${exists ? id : 'another group'} has that name.`,
    facts: exists && live ? [{ when: 'now', text: `${id} in ${live.vpc} is named "${live.name}"` }] : [],
  };
}

function refused(evidence: Evidence, holder: Group, call: CreateGroupCall): Problem {
  const [owner] = groupResources(holder);
  const made = callsOf(holder.calls, 'create-group').find(succeeded);
  const replacing = owner?.createBeforeDestroy && (owner.tainted || owner.description !== call.description);
  const imported = owner && !replacing && made && !byTerraform(made) && !predates(owner, call.time);
  const sameRun = made && holder.applyOf(call).includes(made);
  const stateRead = evidence.states.readable.length > 0;
  const clash = (): Clash => {
    if (owner) return replacing ? createsFirst(owner) : heldBy(ownerName(owner));
    if (sameRun) return heldBy('Another resource of the same apply');
    if (made && byTerraform(made) && !stateRead) return madeByTerraform(made);
    return unknownToState(evidence, holder, call, made);
  };
  return {
    ...taken(holder, call.name, 'cannot'),
    doubts: stateRead ? [] : [noStateDoubt],
    ...clash(),
    background: made && [made],
    owners: owner && [owner],
    wantsHistoryOf: made || !isResourceId(holder.id) ? [] : [holder.id],
    cleared: imported || isFreeNow(evidence, call) || madeUnderAnotherName(evidence, call, owner),
  };
}

/** Absent unless the name of every live group is known. */
const liveNames = remembered(({ live: { groups } }: Evidence) =>
  groups?.every(({ name }) => name) ? new Set(groups.map(({ name }) => name?.toLowerCase())) : undefined,
);

function isFreeNow(evidence: Evidence, call: CreateGroupCall): boolean {
  return liveNames(evidence)?.has(call.name.toLowerCase()) === false;
}

const markOf = ({ caller, vpc }: CreateGroupCall, likeness: string): string => `${caller.principal} ${vpc} ${likeness}`;

/** When each caller last made a group in each VPC, by the group's state and by every start of its name. */
const lastMade = remembered(({ groups }: Evidence) => {
  const times = groups.flatMap((group) => {
    const made = callsOf(group.calls, 'create-group').find(succeeded);
    if (!made) return [];
    const starts = range(made.name.length + 1).map((length) => `named ${made.name.slice(0, length)}`);
    const states = groupResources(group)
      .slice(0, 1)
      .map(({ state }) => `in ${state.name}`);
    return [...starts, ...states].map((likeness) => [markOf(made, likeness), made.time] as const);
  });
  return new Map(times.sort(([, a], [, b]) => a - b));
});

/** A later run did not fail again, and made a group with a suffix, as name_prefix does, or beside the holder. */
function madeUnderAnotherName(evidence: Evidence, call: CreateGroupCall, holder?: DeclaredGroup): boolean {
  return [`named ${call.name}`, ...(holder ? [`in ${holder.state.name}`] : [])].some(
    (likeness) => (lastMade(evidence).get(markOf(call, likeness)) ?? 0) >= call.time + 5 * minute,
  );
}

function toBeRefused(
  evidence: Evidence & { plan: Plan },
  change: Change<DeclaredGroup>,
  holderId: string | undefined,
  rival: Change<DeclaredGroup> | undefined,
): Problem[] {
  const { before, after, createFirst } = change;
  if (!after || !rival?.after) return [];
  const holder = evidence.group(holderId ?? rival.after.resource);
  const problem = (clash: Clash, owner?: DeclaredGroup): Problem[] => [
    { ...taken(holder, after.name, 'will fail to'), ...clash, owners: owner ? [after, owner] : [after] },
  ];
  if (holderId === undefined) return rival === change ? [] : problem(heldBy(rival.address), rival.after);
  if (before?.resource === holderId) return createFirst ? problem(createsFirst(before, keeping(change))) : [];
  const leaving = changesOf(holder.changes, 'group').find((other) => other.before?.resource === holderId);
  if (leaving?.action === 'delete') return problem(renamed(leaving.address, after, holderId), leaving.before);
  const owner = leaving?.before ?? groupResources(holder)[0];
  return problem(owner ? heldBy(ownerName(owner)) : unknownToState(evidence, holder, after), owner);
}

/** One of the ways in which a group's name comes to be taken, with its ways out. */
type Clash = Pick<Problem, 'why' | 'fixes'> & Partial<Pick<Problem, 'confidence' | 'doubts'>>;

type Wanted = Pick<DeclaredGroup, 'name' | 'description' | 'resource'> & { address?: string };

const rename = fix('Give each group its own name, or use name_prefix.');

function unknownToState(evidence: Evidence, { id, live }: Group, wanted: Wanted, made?: Call): Clash {
  const { address = 'aws_security_group.NAME', resource } = wanted;
  const matches = (['name', 'description'] as const).flatMap((name) =>
    live?.[name] && live[name] !== wanted[name] ? set(address, name, live[name], wanted[name]) : [],
  );
  const importing = fix(
    'If it is the group that you mean, import it.',
    isResourceId(id) && { op: 'import', address, id },
    !wanted.address && { blank: unnamed },
    matches.length > 0 && ['Give the resource what the group has, or the plan replaces it.', ...matches],
    !live && { risk: 'The plan replaces the group unless its name and description match.' },
    !evidence.plan && {
      risk: `If the resource has inline rules, the apply revokes every rule that they do not list${live?.rules[0] ? `. The group has ${describeRules(live.rules)}` : ''}.`,
    },
  );
  return {
    confidence: 'likely',
    doubts: [unseenStateDoubt(evidence)],
    why: `${made ? `${describeCaller(made.caller)} made that group` : 'That group exists already'}, and no state that was read holds it.`,
    fixes: [{ ...importing, aliases: new Map([[resource, id]]) }, fix('Choose another name, or use name_prefix.')],
  };
}

/** With no state to look in, an import could give the group a second owner. */
function madeByTerraform({ caller }: Call): Clash {
  return {
    confidence: 'likely',
    why: `${describeCaller(caller)} made that group in an earlier apply. Another resource holds it, or this one is being replaced with create_before_destroy, or its state was lost.`,
    fixes: [rename, fix('Import the group, but only if `terraform state list` shows it in no state.')],
  };
}

function heldBy(holder: string): Clash {
  return {
    why: `${holder} has that name, and names in a VPC must differ in more than letter case.`,
    fixes: [rename, fix('To share one group, read it with a data source.')],
  };
}

function createsFirst(owner: DeclaredGroup, keepings: Fix[] = []): Clash {
  return {
    why: `${owner.address} is replaced with create_before_destroy and a fixed name, so the old group still has the name.`,
    fixes: [...keepings, replaceGroupFirst(owner)],
  };
}

function renamed(address: string, { address: to, resource }: DeclaredGroup, id: string): Clash {
  return {
    why: `${address} is destroyed in the same apply, but nothing makes the create wait for that.`,
    fixes: [
      { ...fix('If it is the same group, move it.', { op: 'move', address, to }), aliases: new Map([[resource, id]]) },
      rename,
    ],
  };
}
