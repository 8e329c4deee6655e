import { goesByName, groupNamed } from '../evidence/complete-calls.ts';
import type { Evidence, Group } from '../evidence/evidence.ts';
import { lastingRemovals, missedRevokes } from '../evidence/history.ts';
import { byTerraform, type Call, callsOf, isResourceId, rulesOf, succeeded } from '../model/call.ts';
import type { Live, Needs } from '../model/live.ts';
import { changesOf, type Plan } from '../model/plan.ts';
import { prefixListsIn } from '../model/rule.ts';

function isInDoubt(group: Group): boolean {
  if (group.failures.length > 0) return true;
  return (
    !group.deleted && (missedRevokes(group).length > 0 || lastingRemovals(group).some(({ call }) => byTerraform(call)))
  );
}

/** A name, a peer that EC2 does not know, or whatever blocks a delete can be found only among the other groups. */
function pointsElsewhere(call: Call): boolean {
  return goesByName(call) || /^(InvalidGroup|DependencyViolation)/.test(call.error?.code ?? '');
}

/** Interfaces block a delete, and tell whether a default group, known by its rule for itself, was in use when wiped. */
function mayBeInUse(group: Group): boolean {
  const lostOwnRule = lastingRemovals(group).some(({ rules }) => rules.some(({ peer }) => peer === group.id));
  return lostOwnRule || callsOf(group.failures, 'delete-group').length > 0;
}

/** What the calls leave in doubt. Healthy calls and normal errors need nothing from EC2. */
export function needsOfCalls(evidence: Evidence, suspects: string[]): Needs {
  const groups = evidence.groups.filter((group) => suspects.includes(group.id) || isInDoubt(group));
  const failures = groups.flatMap((group) => group.failures);
  const tables = evidence.tables.filter(
    ({ id, calls, failures }) =>
      suspects.includes(id) || failures.length > 0 || callsOf(calls, 'disable-propagation').some(succeeded),
  );
  const overQuota = failures.filter((call) => call.error?.code === 'RulesPerSecurityGroupLimitExceeded');
  return {
    groups: groups.map((group) => group.id).filter(isResourceId),
    everyGroup: failures.some(pointsElsewhere),
    interfacesOf: groups
      .filter(mayBeInUse)
      .map((group) => group.id)
      .filter(isResourceId),
    prefixLists: overQuota.length > 0 ? prefixListsIn(overQuota.flatMap(rulesOf)) : undefined,
    vpns:
      evidence.vpns.some(({ calls, failures }) => failures.length > 0 || calls.some(succeeded)) ||
      evidence.customerGateways.some(({ failures }) => failures.length > 0),
    tables: tables.map((table) => table.id),
    gateways: tables.flatMap(({ failures }) => callsOf(failures, 'enable-propagation').map((call) => call.gateway)),
  };
}

export function needsOfPlan({ changes }: Plan, evidence: Evidence): Needs {
  const ids = (subjects: { id: string }[]): string[] => subjects.map(({ id }) => id).filter(isResourceId);
  const groupChanges = changesOf(changes, 'group');
  const wanted = [...groupChanges, ...changesOf(changes, 'rules')].flatMap(({ after }) => after?.rules ?? []);
  return {
    groups: ids(evidence.groups),
    everyGroup:
      groupChanges.some(({ action }) => action !== 'no-op' && action !== 'update') ||
      wanted.some(({ peerKind, peer }) => peerKind === 'group' && !isResourceId(peer)),
    interfacesOf: ids(
      groupChanges
        .filter(({ action }) => action === 'replace' || action === 'delete')
        .map(({ before }) => ({ id: before?.resource ?? '' })),
    ),
    prefixLists: prefixListsIn(wanted),
    vpns: evidence.vpns.length > 0 || evidence.customerGateways.length > 0,
    tables: ids(evidence.tables),
  };
}

/** The default groups that a plan adopts. It does not know their ids, so they are found by VPC. */
export function adoptedGroups({ changes }: Plan, live: Live | undefined): string[] {
  return changesOf(changes, 'group').flatMap(({ before, after }) =>
    !before && after?.type === 'aws_default_security_group'
      ? (groupNamed(live?.groups ?? [], 'default', after.vpc)?.id ?? [])
      : [],
  );
}

export function needsNothing(needs: Needs): boolean {
  return Object.values(needs).every((need) => (Array.isArray(need) ? need.length === 0 : !need));
}
