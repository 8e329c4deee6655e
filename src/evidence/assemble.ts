import { memoize, once, partition } from 'es-toolkit';
import type { Topic } from '../families/family.ts';
import { inOrder, topicsByAction } from '../families/index.ts';
import { propagations } from '../families/propagation/index.ts';
import { rules } from '../families/rule/index.ts';
import { defaultRuleQuota } from '../families/rule/limits.ts';
import { customerGateways, tunnels } from '../families/tunnel/index.ts';
import { type Action, type Call, callsOf, isResourceId, type Scope, succeeded } from '../model/call.ts';
import { noStates, resourcesDeclaredBy, type States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live, LiveGroup } from '../model/live.ts';
import type { Change, Plan } from '../model/plan.ts';
import { splitIntoApplies, standingFailures } from './applies.ts';
import { withGroupIds, withRulesById, withVpnIds } from './complete-calls.ts';
import type { Evidence, Subject } from './evidence.ts';
import { hasPassedSince, isRetired, wishesFor, withRequesters } from './mended.ts';

export interface Material extends Scope {
  calls?: Call[];
  /** Earlier calls. They put no resource in question. */
  history?: Call[];
  /** For a plan, the same. They are kept apart from the calls that are forecast. */
  recorded?: Call[];
  live?: Live;
  readAt?: number;
  judgedAt?: number;
  states?: States;
  plan?: Plan;
  /** For a plan: the groups as its apply would leave them. */
  groupsAfter?: LiveGroup[];
  /** For an audit: every live resource is in question. */
  everything?: boolean;
  ruleQuota?: number;
}

/** The ids of the resources that a change touches: two when it replaces one. */
export function resourcesOf({ before, after }: Change): string[] {
  return [...new Set([before, after].flatMap((side) => (side ? resourcesDeclaredBy(side) : [])))];
}

/** Lays the calls, the account, the states and the plan side by side, resource by resource. */
export function assemble(material: Material): Evidence {
  const { calls = [], history = [], live = {}, states = noStates, plan, groupsAfter = [], everything } = material;
  const allCalls = withVpnIds(withGroupIds(inOrder([...history, ...calls]), live.groups));
  const ownIds = new Set(calls.map((call) => call.id));
  const callsByResource = indexBy(allCalls, (call) => [call.resource]);
  const changesByResource = indexBy(plan?.changes ?? [], resourcesOf);
  const named = new Set<string>();

  function subjects<T extends Topic<L>, L extends { id: string }>(topic: T & Topic<L>, forecast: L[] = []) {
    const read = topic.liveIn(live);
    const deletes = (Object.keys(topic.actions) as Action[]).filter((action) => action.startsWith('delete-'));
    const kinds = Object.values(topic.types).map(({ kind }) => kind);
    const liveById = new Map([...(read ?? []), ...forecast].map((item) => [item.id, item]));
    // Groups that are known only from their rules have no names, and leave out those without rules.
    const isWhole = read !== undefined && !read.some((item) => 'rules' in item && !(item as Partial<LiveGroup>).name);
    const subject = memoize((id: string): Subject<L> & { family: T } => {
      named.add(id);
      const found = liveById.get(id);
      const declared = states.byResource.get(id) ?? [];
      const group = topic.kind === 'group' ? (found as LiveGroup | undefined) : undefined;
      const recorded = withRulesById(callsByResource.get(id) ?? [], declared, group?.rules);
      const known = { id, calls: recorded, declared, live: group };
      const wishes = !plan && recorded.some(({ error }) => error) ? wishesFor(known) : undefined;
      const calls = wishes ? withRequesters(recorded, wishes) : recorded;
      const applies = splitIntoApplies(calls);
      const missing = isWhole && !found && topic.namedBy.id.test(id) && isResourceId(id);
      const partial = {
        id,
        topic,
        family: topic,
        calls,
        applyOf: (call: Call) => applies.get(call) ?? [call],
        live: found,
        deleted: deletes.length > 0 ? callsOf(calls, ...deletes).some(succeeded) : missing,
        missing,
        declared,
        changes: changesByResource.get(id) ?? [],
      };
      const standing = standingFailures(partial).filter((call) => !hasPassedSince(call, known));
      const [retired, failures] = partition(standing, (call) => wishes !== undefined && isRetired(call, wishes));
      return { ...partial, failures, retired };
    });
    const inQuestion = new Set([
      ...allCalls
        .filter((call) => topicsByAction[call.action] === topic && ownIds.has(call.id))
        .map((call) => call.resource),
      ...(plan?.changes ?? []).filter(({ kind }) => kinds.includes(kind)).flatMap(resourcesOf),
      ...(everything ? liveById.keys() : []),
    ]);
    return { subject, inQuestion: [...inQuestion].map((id) => subject(id)) };
  }

  const groups = subjects(rules, groupsAfter);
  const tables = subjects(propagations);
  const vpns = subjects(tunnels);
  const gateways = subjects(customerGateways);
  const past = once(() => assemble({ history: material.recorded, live }));
  return {
    account: material.account ?? calls[0]?.account ?? live.account,
    region: material.region ?? calls[0]?.region ?? live.region,
    subjects: [groups, vpns, gateways, tables].flatMap<Subject>(({ inQuestion }) => inQuestion),
    groups: groups.inQuestion,
    vpns: vpns.inQuestion,
    customerGateways: gateways.inQuestion,
    tables: tables.inQuestion,
    group: groups.subject,
    table: tables.subject,
    vpn: vpns.subject,
    parent: ({ kind }, id) => (kind === 'group' ? groups : tables).subject(id),
    named,
    past: (parent) => (plan ? past().parent(parent.family, parent.id) : parent),
    live,
    readAt: material.readAt,
    judgedAt: material.judgedAt,
    states,
    plan,
    ruleQuota: material.ruleQuota ?? defaultRuleQuota,
  };
}
