import type { Evidence, Group } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { retriesEndAt } from '../../families/index.ts';
import { effectOf, stillInUse } from '../../families/rule/calls.ts';
import { type Call, callsOf, failedWith } from '../../model/call.ts';
import {
  allDeclarations,
  type DeclaredGroup,
  type DeclaredWorkload,
  declarationsOf,
  rulesDeclaredBy,
} from '../../model/declaration.ts';
import { distinctEntries } from '../../model/entry.ts';
import type { Fact } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import type { LiveInterface } from '../../model/live.ts';
import { type Change, changesOf, destroys, type Plan } from '../../model/plan.ts';
import { remembered } from '../../model/remembered.ts';
import type { Rule } from '../../model/rule.ts';
import { deferralsOf, letsGoFirst } from '../lifecycle.ts';

export interface BlockedDelete {
  group: Group;
  calls: Call[];
  /** When the provider stops retrying. */
  settlesAt: number;
}

export function blockedDeletes({ groups }: Evidence): BlockedDelete[] {
  return groups.flatMap((group) => {
    const calls = callsOf(group.failures, 'delete-group').filter(failedWith(stillInUse));
    const [first] = calls;
    return first ? [{ group, calls, settlesAt: retriesEndAt(first, group.applyOf(first)) }] : [];
  });
}

export type GroupRemoval = Change<DeclaredGroup> & { before: DeclaredGroup };

/**
 * The planned deletes and replacements that call DeleteSecurityGroup: a default group is only forgotten. One that a
 * deferred data source forces is left to that cause, whose fix does away with it.
 */
export function plannedRemovals({ plan }: Evidence & { plan: Plan }): GroupRemoval[] {
  return changesOf(plan.changes, 'group').filter(
    (change): change is GroupRemoval =>
      change.before?.type === 'aws_security_group' && destroys(change) && deferralsOf(change, plan).length === 0,
  );
}

const byGroup = remembered((interfaces: LiveInterface[]) => indexBy(interfaces, ({ groups }) => groups));

/** Undefined where the interfaces were not read. */
export function interfacesOf({ live }: Evidence, { id }: Group): LiveInterface[] | undefined {
  return live.interfaces && (byGroup(live.interfaces).get(id) ?? []);
}

/** A launch template names its groups without holding them. */
function holdsGroups({ type }: DeclaredWorkload): boolean {
  return !type.startsWith('aws_launch_');
}

export function workloadsOf({ declared }: Group): DeclaredWorkload[] {
  return declarationsOf(declared, 'workload').filter(holdsGroups);
}

export function holderFacts(workloads: DeclaredWorkload[], interfaces: LiveInterface[] = []): Fact[] {
  return [
    ...workloads.map(({ address, state }) => ({ when: 'state', text: `${address} (${state.name}) is in the group` })),
    ...interfaces.map(({ id, instance, description, status }) => ({
      when: 'now',
      text: `${id} is in the group (${[instance, description, status].filter(Boolean).join(', ') || 'no description'})`,
    })),
  ];
}

function rulesInCalls({ groups }: Evidence): Rule[] {
  return groups
    .filter(({ deleted }) => !deleted)
    .flatMap((group) =>
      callsOf(group.calls, 'authorize').flatMap((call) =>
        effectOf(call).filter((rule) => rule.peerKind === 'group' && !revokedSince(group, rule, call)),
      ),
    );
}

function revokedSince(group: Group, rule: Rule, { time }: Call): boolean {
  return (lastCallOn(group, 'remove', rule)?.time ?? 0) > time;
}

function rulesInStates({ plan, states }: Evidence): Rule[] {
  const refreshed = (plan?.changes ?? []).flatMap(({ before }) => before ?? []);
  const others = allDeclarations(states).filter(({ state }) => state !== plan?.state);
  return rulesDeclaredBy([...refreshed, ...others]);
}

/** Other groups' rules, by the group that they refer to. Without the account, the calls and the states stand in. */
export const referencesIn: (evidence: Evidence) => Map<string, Rule[]> = remembered((evidence: Evidence) => {
  const rules = evidence.live.groups?.flatMap(({ rules }) => rules) ?? [
    ...rulesInStates(evidence),
    ...(evidence.plan ? [] : rulesInCalls(evidence)),
  ];
  const references = rules.filter(({ peerKind, peer, group }) => peerKind === 'group' && peer !== group);
  return indexBy(distinctEntries(references), ({ peer }) => [peer]);
});

/** The users of the group that the plan does not take out of it before the delete. */
export function staying(
  evidence: Evidence,
  group: Group,
  removal: GroupRemoval,
): { workloads: DeclaredWorkload[]; interfaces: LiveInterface[] } {
  const planned = changesOf(group.changes, 'workload').flatMap((change) =>
    change.before?.groups.includes(group.id) && holdsGroups(change.before)
      ? { workload: change.before, leaves: letsGoFirst(change, removal) }
      : [],
  );
  const leaving = planned.filter(({ leaves }) => leaves).map(({ workload }) => workload.resource);
  // An interface names its instance, but not the database, balancer or function that it serves.
  const servicesLeave = leaving.some((id) => !/^(i|eni)-/.test(id));
  const interfaces = (interfacesOf(evidence, group) ?? []).filter(
    ({ id, instance }) => !leaving.includes(id) && !(instance ? leaving.includes(instance) : servicesLeave),
  );
  const workloads = [
    ...planned.filter(({ leaves }) => !leaves).map(({ workload }) => workload),
    ...workloadsOf(group).filter(({ state }) => state !== evidence.plan?.state),
  ];
  return { workloads, interfaces };
}

export function usersIn(workloads: DeclaredWorkload[], interfaces: LiveInterface[] = []): string {
  const users = workloads.length > 0 ? workloads.map(({ address }) => address) : interfaces.map(({ id }) => id);
  return `${users[0]}${users.length > 1 ? ` (with ${users.length - 1} more)` : ''}`;
}

/** Another stack's state may be behind, so a user that only such a state shows is not sure. */
export const isSurelyUsed = ({ plan }: Evidence, { workloads, interfaces }: ReturnType<typeof staying>): boolean =>
  interfaces.length > 0 || workloads.some(({ state }) => state === plan?.state);
