import { byTerraform } from '../model/call.ts';
import { type DeclaredGroup, type DeclaredRules, declarationsOf, type Owner } from '../model/declaration.ts';
import type { Fact } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { describeRules, isStandIn, type Rule, sharedRules } from '../model/rule.ts';
import type { Toolchain } from '../model/toolchain.ts';
import { type Evidence, type Group, remembered, type Subject } from './evidence.ts';

interface Ownership {
  /** The rule resources on the group, in every state. */
  standalone: DeclaredRules[];
  ownersByKey: Map<string, DeclaredRules[]>;
  liveByKey: Map<string, Rule>;
  /** Live rules that no standalone resource declares, in a direction where some do. */
  undeclared: Rule[];
  /** Standalone resources with rules that are not live. */
  unmet: { owner: DeclaredRules; rules: Rule[] }[];
}

function compare({ declared, live }: Group): Ownership {
  const standalone = declarationsOf(declared, 'rules');
  const ownersByKey = indexBy(standalone, (owner) => owner.rules.map((rule) => rule.key));
  const liveRules = standalone.length > 0 ? (live?.rules ?? []) : [];
  const liveByKey = new Map(liveRules.map((rule) => [rule.key, rule]));
  const managed = new Set(standalone.map((owner) => owner.rules[0]?.direction));
  const isUnmet = (rule: Rule): boolean => !liveByKey.has(rule.key) && rule.peerKind !== 'none';
  const unmet = standalone
    .filter((owner) => live && !owner.deposed && owner.rules.some(isUnmet))
    .map((owner) => ({ owner, rules: owner.rules.filter(isUnmet) }));
  // A per-rule resource goes by id, so it still owns a rule that was edited in place.
  const isEdited = ({ id }: Rule): boolean => id !== undefined && unmet.some(({ owner }) => owner.id === id);
  const undeclared = liveRules.filter(
    (rule) => !ownersByKey.has(rule.key) && managed.has(rule.direction) && !isStandIn(rule) && !isEdited(rule),
  );
  return { standalone, ownersByKey, liveByKey, undeclared, unmet };
}

/** The standalone rules of a group against its live ones. Most causes ask, so it is worked out once. */
export const ownershipOf: (group: Group) => Ownership = remembered(compare);

/** The standalone resources that declare any of these rules. */
export function ownersOf(group: Group, rules: Rule[]): DeclaredRules[] {
  const { ownersByKey } = ownershipOf(group);
  return [...new Set(rules.flatMap((rule) => ownersByKey.get(rule.key) ?? []))];
}

export function groupResources(group: Group): DeclaredGroup[] {
  return declarationsOf(group.declared, 'group');
}

/** The group's own resource lists what its last refresh saw or, after a failed update, the inline rules that it wanted. */
export function isListedByGroup(group: Group, rules: Rule[]): boolean {
  return groupResources(group).some((resource) => sharedRules(resource.rules, rules).length > 0);
}

/** Whether a state that was read knows this group, so that a rule's absence from the states means something. */
export function isInState({ plan }: Evidence, group: Group): boolean {
  return plan !== undefined || group.declared.some(({ kind }) => kind !== 'workload');
}

/** State is saved after the calls, so one that is older than a call cannot show its outcome. */
export function predates({ state }: Owner, time: number): boolean {
  return state.writtenAt !== undefined && state.writtenAt < time;
}

export function declares(owner: DeclaredRules, rules: Rule[] = owner.rules): Fact {
  return { when: 'state', text: `${owner.address} (${owner.state.name}) declares ${describeRules(rules, 6)}` };
}

export const noStateDoubt = 'No state that was read has this group. Give its state to name the resource and be sure.';
export const noAccountDoubt = 'The group was not read. Give a snapshot, or access to the account, to be sure.';

/** The Terraform that will run a fix: a user agent knows the provider, and a state or plan knows the flavour. */
export function toolchainOf({ plan }: Evidence, subject: Subject, owner?: Owner): Toolchain {
  const stated = (owner ?? subject.declared[0])?.state.toolchain;
  if (plan) return owner ? owner.state.toolchain : plan.state.toolchain;
  const called = (subject.failures.at(-1) ?? subject.calls.findLast(byTerraform))?.caller.toolchain;
  // From 1.12 OpenTofu's user agent gives a fixed version.
  const version = stated?.flavour === 'opentofu' ? stated.version : (called?.version ?? stated?.version);
  return { ...(called ?? stated), flavour: stated?.flavour, version };
}
