import { memoize } from 'es-toolkit';
import { defaultRuleQuota } from '../families/rule/limits.ts';
import {
  type Call,
  inOrder,
  isResourceId,
  kindsByAction,
  type ResourceKind,
  type Scope,
  succeeded,
} from '../model/call.ts';
import { type Declaration, noStates, resourcesDeclaredBy, type States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live, LiveGroup } from '../model/live.ts';
import type { Change, Plan } from '../model/plan.ts';
import { splitIntoApplies } from './applies.ts';
import { withGroupIds, withRulesById } from './complete-calls.ts';
import type { Evidence, Subject } from './evidence.ts';
import { standingFailures } from './failures.ts';

export interface Material extends Scope {
  calls?: Call[];
  /** Earlier calls. They put no resource in question. */
  history?: Call[];
  live?: Live;
  readAt?: number;
  states?: States;
  plan?: Plan;
  /** For a plan: the groups as its apply would leave them. */
  groupsAfter?: LiveGroup[];
  /** For an audit: every live resource is in question. */
  everything?: boolean;
  ruleQuota?: number;
}

const subjectKinds: Record<Declaration['kind'], ResourceKind> = {
  rules: 'group',
  group: 'group',
  exclusive: 'group',
  workload: 'group',
  vpn: 'vpn',
  'customer-gateway': 'customer-gateway',
  table: 'table',
  propagation: 'table',
};

/** The ids of the resources that a change touches: two when it replaces one. */
export function resourcesOf({ before, after }: Change): string[] {
  return [...new Set([before, after].flatMap((side) => (side ? resourcesDeclaredBy(side) : [])))];
}

/** Lays the calls, the account, the states and the plan side by side, resource by resource. */
export function assemble(material: Material): Evidence {
  const { calls = [], history = [], live = {}, states = noStates, plan, groupsAfter = [], everything } = material;
  const allCalls = withGroupIds(inOrder([...history, ...calls]), live.groups);
  const ownIds = new Set(calls.map((call) => call.id));
  const callsByResource = indexBy(allCalls, (call) => [call.resource]);
  const changesByResource = indexBy(plan?.changes ?? [], resourcesOf);

  function subjects<L extends { id: string }>(kind: ResourceKind, read: L[] | undefined, forecast: L[] = []) {
    const liveById = new Map([...(read ?? []), ...forecast].map((item) => [item.id, item]));
    // Groups that are known only from their rules have no names, and leave out those without rules.
    const isWhole = read !== undefined && !read.some((item) => 'rules' in item && !(item as Partial<LiveGroup>).name);
    const subject = memoize((id: string): Subject<L> => {
      const found = liveById.get(id);
      const declared = states.byResource.get(id) ?? [];
      const calls = withRulesById(callsByResource.get(id) ?? [], declared, (found as Partial<LiveGroup>)?.rules);
      const applies = splitIntoApplies(calls);
      const partial = {
        id,
        kind,
        calls,
        applyOf: (call: Call) => applies.get(call) ?? [call],
        live: found,
        deleted: calls.some((call) => call.action.startsWith('delete-') && succeeded(call)),
        missing: isWhole && !found && isResourceId(id),
        declared,
        changes: changesByResource.get(id) ?? [],
      };
      return { ...partial, failures: standingFailures(partial) };
    });
    const inQuestion = new Set([
      ...allCalls
        .filter((call) => kindsByAction[call.action] === kind && ownIds.has(call.id))
        .map((call) => call.resource),
      ...(plan?.changes ?? [])
        .filter((change) => change.kind !== 'workload' && subjectKinds[change.kind] === kind)
        .flatMap(resourcesOf),
      ...(everything ? liveById.keys() : []),
    ]);
    return { subject, inQuestion: [...inQuestion].map((id) => subject(id)) };
  }

  const groups = subjects('group', live.groups, groupsAfter);
  const tables = subjects('table', live.tables);
  const vpns = subjects('vpn', live.vpns);
  return {
    account: material.account ?? calls[0]?.account ?? live.account,
    region: material.region ?? calls[0]?.region ?? live.region,
    groups: groups.inQuestion,
    vpns: vpns.inQuestion,
    customerGateways: subjects('customer-gateway', undefined).inQuestion,
    tables: tables.inQuestion,
    group: groups.subject,
    table: tables.subject,
    vpn: vpns.subject,
    live,
    readAt: material.readAt,
    states,
    plan,
    ruleQuota: material.ruleQuota ?? defaultRuleQuota,
  };
}
