import { memoize, once, partition } from 'es-toolkit';
import type { Family, Topic } from '../families/family.ts';
import { families, inOrder, ownEntries, topicsByAction } from '../families/index.ts';
import { propagations } from '../families/propagation/index.ts';
import { rules } from '../families/rule/index.ts';
import { defaultRuleQuota } from '../families/rule/limits.ts';
import { hasSlots } from '../families/slots.ts';
import { customerGateways, tunnels } from '../families/tunnel/index.ts';
import { type Action, type Call, callsOf, isResourceId, type Scope, succeeded } from '../model/call.ts';
import { type Declaration, noStates, resourcesDeclaredBy, type States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live, LiveGroup } from '../model/live.ts';
import type { Change, Plan } from '../model/plan.ts';
import { splitIntoApplies, standingFailures } from './applies.ts';
import { withGroupIds, withRulesById, withVpnIds } from './complete-calls.ts';
import type { Evidence, Parent, Subject } from './evidence.ts';
import { hasPassedSince, isRetired, wishesFor, withRequesters } from './mended.ts';
import { withSubnets, withWhatWent } from './slot-calls.ts';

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
  /** For a plan: the parents as its apply would leave them. */
  after?: Map<Topic, { id: string }[]>;
  /** For an audit: every live resource is in question. */
  everything?: boolean;
  ruleQuota?: number;
}

/** The ids of the resources that a change touches: two when it replaces one. */
export function resourcesOf({ before, after }: Change): string[] {
  return [...new Set([before, after].flatMap((side) => (side ? resourcesDeclaredBy(side) : [])))];
}

/** Two families share a route table and its resource, and each sees only its own entries there. */
function partOf(
  family: Family | undefined,
  declared: Declaration[],
  changes: Change[],
): Pick<Subject, 'declared' | 'changes'> {
  if (!family?.isOwn) return { declared, changes };
  const own = memoize((owner: Declaration | undefined) => {
    if (!owner || !('inline' in owner)) return owner;
    const entries = ownEntries(family, owner);
    return {
      ...owner,
      entries,
      inline: owner.inline.filter((name) => family.inlineArguments.includes(name)),
    } as Declaration;
  });
  const isRelated = ({ kind }: Pick<Change, 'kind'>): boolean => Object.values(family.declaredBy).includes(kind);
  return {
    declared: declared.filter(isRelated).flatMap((owner) => own(owner) ?? []),
    changes: changes
      .filter(isRelated)
      .map((change) => ({ ...change, before: own(change.before), after: own(change.after) })),
  };
}

/** Lays the calls, the account, the states and the plan side by side, resource by resource. */
export function assemble(material: Material): Evidence {
  const { calls = [], history = [], live = {}, states = noStates, plan, after, everything } = material;
  const allCalls = withSubnets(withVpnIds(withGroupIds(inOrder([...history, ...calls]), live.groups)), states, live);
  const ownIds = new Set(calls.map((call) => call.id));
  const callsByResource = indexBy(allCalls, (call) => [call.resource]);
  const changesByResource = indexBy(plan?.changes ?? [], resourcesOf);
  const named = new Set<string>();

  function subjects<T extends Topic<L>, L extends { id: string }>(topic: T & Topic<L>) {
    const forecast = (after?.get(topic) ?? []) as L[];
    const family = families.find((one) => one === (topic as Topic));
    const read = topic.liveIn(live);
    const deletes = (Object.keys(topic.actions) as Action[]).filter((action) => action.startsWith('delete-'));
    const kinds = Object.values(topic.types).map(({ kind }) => kind);
    const liveById = new Map([...(read ?? []), ...forecast].map((item) => [item.id, item]));
    // Groups that are known only from their rules have no names, and leave out those without rules.
    const isWhole = read !== undefined && !read.some((item) => 'rules' in item && !(item as Partial<LiveGroup>).name);
    const subject = memoize((id: string): Subject<L> & { family: T } => {
      named.add(id);
      const found = liveById.get(id) ?? (read && topic.unlisted?.(id));
      const { declared, changes } = partOf(family, states.byResource.get(id) ?? [], changesByResource.get(id) ?? []);
      const group = topic.kind === 'group' ? (found as LiveGroup | undefined) : undefined;
      const own = callsByResource.get(id)?.filter(({ action }) => topicsByAction[action] === topic) ?? [];
      const recorded =
        family && hasSlots(family)
          ? withWhatWent(family, own, declared, found && family.entriesIn(found))
          : withRulesById(own, declared, group?.rules);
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
        changes,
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

  const groups = subjects(rules);
  const tables = subjects(propagations);
  const vpns = subjects(tunnels);
  const gateways = subjects(customerGateways);
  const byTopic = new Map<Topic, { subject(id: string): Subject; inQuestion: Subject[] }>([
    [rules, groups],
    [tunnels, vpns],
    [customerGateways, gateways],
    [propagations, tables],
    ...families.filter(hasSlots).map((family) => [family, subjects<Topic, { id: string }>(family)] as const),
  ]);
  const past = once(() => assemble({ history: material.recorded, live }));
  return {
    account: material.account ?? calls[0]?.account ?? live.account,
    region: material.region ?? calls[0]?.region ?? live.region,
    subjects: [...byTopic.values()].flatMap(({ inQuestion }) => inQuestion),
    groups: groups.inQuestion,
    vpns: vpns.inQuestion,
    customerGateways: gateways.inQuestion,
    tables: tables.inQuestion,
    group: groups.subject,
    table: tables.subject,
    vpn: vpns.subject,
    parent: (family, id) => byTopic.get(family)?.subject(id) as Parent,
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
