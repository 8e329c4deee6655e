import { defaultRuleQuota } from '../../families/rule/limits.ts';
import {
  allDeclarations,
  type Declaration,
  declarationsOf,
  indexByResource,
  noStates,
  rulesDeclaredBy,
  type States,
} from '../../model/declaration.ts';
import { indexBy } from '../../model/index-by.ts';
import { changesOf, type Plan } from '../../model/plan.ts';
import { type Material, resourcesOf } from '../assemble.ts';
import { plannedGroup } from './planned-group.ts';
import { applyTo } from './provider.ts';

/** The plan's own state may be among those given. It would make every resource its own rival. */
function otherStacks(plan: Plan, states: States): Declaration[] {
  const identity = (declaration: Declaration, address = declaration.address): string =>
    `${address} ${declaration.resource} ${'id' in declaration ? declaration.id : ''}`;
  const own = new Set([
    ...plan.changes.flatMap(({ before, movedFrom }) => (before ? [identity(before), identity(before, movedFrom)] : [])),
    ...plan.vanished.map((declaration) => identity(declaration)),
  ]);
  const all = allDeclarations(states);
  const ownStates = new Set(all.filter((declaration) => own.has(identity(declaration))).map(({ state }) => state.name));
  return all.filter(({ state }) => !ownStates.has(state.name));
}

/** The rule calls that a plan's apply would make, and the groups and state that it would leave. */
export function forecast(material: Material & { plan: Plan }): Pick<Material, 'calls' | 'states' | 'groupsAfter'> {
  const { plan, live, states = noStates, ruleQuota = defaultRuleQuota } = material;
  const others = otherStacks(plan, states);
  const othersByGroup = indexByResource(declarationsOf(others, 'rules'));
  const liveGroups = new Map(live?.groups?.map((group) => [group.id, group]));
  const ruleChanges = plan.changes.filter(({ kind }) => kind === 'group' || kind === 'rules');

  const outcomes = [...indexBy(ruleChanges, resourcesOf)].map(([id, changes]) => {
    const before = changes.flatMap(({ before }) => (before?.resource === id ? before : []));
    const [refreshed] = declarationsOf(before, 'group');
    // A refreshed group lists every live rule. Without one, other stacks' rules are taken to be live.
    const known = [...before, ...(refreshed ? [] : (othersByGroup.get(id) ?? []))];
    const initial = liveGroups.get(id)?.rules ?? rulesDeclaredBy(known);
    const group = plannedGroup(id, initial, plan.state.toolchain, { ruleQuota, prefixLists: live?.prefixLists });
    const declared = applyTo(id, group, changes);
    const { name, description, vpc } = refreshed ?? changesOf(changes, 'group')[0]?.after ?? {};
    const after = { id, name, description, vpc, tags: {}, ...liveGroups.get(id), rules: [...group.rules.values()] };
    return { calls: group.calls, declared, after };
  });

  const declared = [
    ...others,
    ...plan.changes.flatMap(({ kind, after }) => (kind === 'rules' ? [] : (after ?? []))),
    ...outcomes.flatMap((outcome) => outcome.declared),
  ];
  return {
    calls: outcomes.flatMap((outcome) => outcome.calls),
    states: { ...states, byResource: indexByResource(declared) },
    groupsAfter: outcomes.map((outcome) => outcome.after),
  };
}
