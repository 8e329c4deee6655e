import type { Family, Topic } from '../../families/family.ts';
import { families, liveResource, ownEntries } from '../../families/index.ts';
import { rules } from '../../families/rule/index.ts';
import { defaultRuleQuota } from '../../families/rule/limits.ts';
import { hasSlots, type SlotFamily } from '../../families/slots.ts';
import type { Call } from '../../model/call.ts';
import {
  allDeclarations,
  type Declaration,
  declarationsOf,
  indexByResource,
  noStates,
  type States,
} from '../../model/declaration.ts';
import type { Entry } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Live } from '../../model/live.ts';
import { type Change, changesOf, type Plan } from '../../model/plan.ts';
import { type Material, resourcesOf } from '../assemble.ts';
import { plannedGroup } from './planned-group.ts';
import { applyTo } from './provider.ts';
import { applyToSlots } from './slots.ts';

/** The plan's own state may be among those given. It would make every resource its own rival. */
function otherStacks(plan: Plan, states: States): Declaration[] {
  const identity = (declaration: Declaration, address = declaration.address): string =>
    `${address} ${declaration.resource} ${'id' in declaration ? declaration.id : ''}`;
  const own = new Set([
    ...plan.changes.flatMap(({ before, movedFrom }) => (before ? [identity(before), identity(before, movedFrom)] : [])),
    ...plan.vanished.map((declaration) => identity(declaration)),
  ]);
  const all = allDeclarations(states);
  const shared = indexBy(all, (declaration) => (own.has(identity(declaration)) ? [declaration.state.name] : []));
  // Two stacks may have one route at one address, so a claim without an id counts only among most of the rest.
  const isTelling = (one: Declaration): boolean => !('entries' in one) || 'inline' in one || ('id' in one && !!one.id);
  const ownStates = new Set(
    [...shared].flatMap(([name, same]) => (same.some(isTelling) || 2 * same.length > own.size ? name : [])),
  );
  return all.filter(({ state }) => !ownStates.has(state.name));
}

/** Each parent that the plan touches, with its entries as they were read or, failing that, as the states have them. */
function startsOf<E extends Entry, L extends { id: string }>(
  family: Family<E, Call, L>,
  plan: Plan,
  live: Live,
  others: Declaration[],
): { id: string; changes: Change[]; found?: L; initial: E[] }[] {
  const kinds = Object.values(family.declaredBy);
  const othersByParent = indexByResource(declarationsOf(others, family.declaredBy.claim));
  const own = plan.changes.filter(({ kind }) => kinds.includes(kind));
  return Array.from(indexBy(own, resourcesOf), ([id, changes]) => {
    const found = liveResource(family, live, id);
    const before = changes.flatMap(({ before }) => (before?.resource === id ? before : []));
    // A refreshed holder lists all that is live. Without one, other stacks' entries are taken to be live.
    const known = [...before, ...(before.some((one) => 'inline' in one) ? [] : (othersByParent.get(id) ?? []))];
    const initial = found ? family.entriesIn(found) : known.flatMap((owner) => ownEntries(family, owner));
    return { id, changes, found, initial };
  });
}

/** The calls on entries that a plan's apply would make, and the parents and state that it would leave. */
export function forecast(material: Material & { plan: Plan }): Pick<Material, 'calls' | 'states' | 'after'> {
  const { plan, live = {}, states = noStates, ruleQuota = defaultRuleQuota } = material;
  const others = otherStacks(plan, states);
  const limits = { ruleQuota, prefixLists: live.prefixLists };
  const inGroups = startsOf(rules, plan, live, others).map(({ id, changes, found, initial }) => {
    const group = plannedGroup(id, initial, plan.state.toolchain, limits);
    const declared = applyTo(id, group, changes);
    const own = changesOf(changes, 'group');
    const { name, description, vpc } = own.find(({ before }) => before?.resource === id)?.before ?? own[0]?.after ?? {};
    const after = { id, name, description, vpc, tags: {}, ...found, rules: [...group.rules.values()] };
    return { calls: group.calls, declared, after };
  });
  const inSlots = (family: SlotFamily) =>
    startsOf(family, plan, live, others).map(({ id, changes, found, initial }) => {
      const { entries, ...outcome } = applyToSlots(family, id, initial, changes, limits);
      return { ...outcome, after: family.slots.parentWith(id, entries, found) };
    });

  const slotted = families.filter(hasSlots);
  const byFamily = new Map<Topic, { calls: Call[]; declared: Declaration[]; after: { id: string } }[]>([
    [rules, inGroups],
    ...slotted.map((family) => [family, inSlots(family)] as const),
  ]);
  const all = [...byFamily.values()].flat();
  const played = new Set([rules, ...slotted].map(({ declaredBy }) => declaredBy.claim));
  const declared = [
    ...others,
    ...plan.changes.flatMap(({ kind, after }) => (played.has(kind) ? [] : (after ?? []))),
    ...all.flatMap((outcome) => outcome.declared),
  ];
  return {
    calls: all.flatMap((outcome) => outcome.calls),
    states: { ...states, byResource: indexByResource(declared) },
    after: new Map(Array.from(byFamily, ([family, own]) => [family, own.map((outcome) => outcome.after)])),
  };
}
