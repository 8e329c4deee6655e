import { entriesRead } from '../families/index.ts';
import { byTerraform } from '../model/call.ts';
import {
  allDeclarations,
  type Claim,
  type DeclaredGroup,
  declarationsOf,
  type Holder,
  type Owner,
} from '../model/declaration.ts';
import { type Entry, sharedEntries } from '../model/entry.ts';
import type { Resource } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import type { Change, Plan } from '../model/plan.ts';
import { remembered } from '../model/remembered.ts';
import type { Source, Wish } from '../model/source.ts';
import type { Toolchain } from '../model/toolchain.ts';
import type { Evidence, Group, Parent, Subject } from './evidence.ts';

interface Ownership<E extends Entry> {
  /** The resources that claim entries by themselves, in every state. */
  standalone: Claim<E>[];
  ownersByKey: Map<string, Claim<E>[]>;
  liveByKey: Map<string, E>;
  /** Live entries that no standalone resource declares, of an inline argument where some do. */
  undeclared: E[];
  /** Standalone resources with entries that are not live. */
  unmet: { owner: Claim<E>; entries: E[] }[];
}

export function liveEntries<E extends Entry>({ live, family }: Parent<E>): E[] | undefined {
  return live && family.entriesIn(live);
}

/** In a plan, a parent's own `live` is as the apply would leave it. */
export function liveBeforePlan<E extends Entry>(evidence: Evidence, { family, id }: Parent<E>): E[] | undefined {
  return entriesRead(family, evidence.live, id);
}

export const changesByAddress = remembered(
  ({ changes }: Plan): Map<string, Change> =>
    new Map(changes.flatMap((one) => (one.before?.deposed ? [] : [[one.address, one]]))),
);

/** The source that the user gave. */
export const givenSource = ({ plan, states }: Pick<Evidence, 'plan' | 'states'>): Source | undefined =>
  plan?.state.source ?? states.source;

/** Whether an address lies in a module from a registry, Git or the like. A state does not show that. */
export function isInstalled(evidence: Evidence, address: string): boolean | undefined {
  const { plan } = evidence;
  const place = givenSource(evidence)?.placeOf(address);
  if (place) return place.installed !== undefined;
  return address.startsWith('module.') && plan && changesByAddress(plan).get(address)?.isInstalled;
}

export function managerOf<E extends Entry>({ live, family }: Parent<E>, entry: E): string | undefined {
  return live && family.managerOf?.(entry, live);
}

/** A resource that goes by an id, or by a slot, still owns an entry that was edited in place. */
export function isEditedForm({ id, slot }: Entry, owner: Claim<Entry>): boolean {
  return slot === undefined ? id !== undefined && owner.id === id : owner.entries.some((entry) => entry.slot === slot);
}

/** The standalone entries of a parent against its live ones. */
export const ownershipOf = remembered(<E extends Entry>(parent: Parent<E>): Ownership<E> => {
  const { declared, live, family } = parent;
  const standalone = declarationsOf(declared, family.declaredBy.claim) as Owner[] as Claim<E>[];
  const ownersByKey = indexBy(standalone, ({ entries }) => entries.map(({ key }) => key));
  const found = (standalone.length > 0 && liveEntries(parent)) || [];
  const liveByKey = new Map(found.map((entry) => [entry.key, entry]));
  const managed = new Set(standalone.map(({ entries: [first] }) => first && family.argumentOf(first)));
  const isUnmet = (entry: E): boolean => !liveByKey.has(entry.key) && !family.isExempt?.(entry);
  const unmet = standalone
    .filter((owner) => live && !owner.deposed && owner.entries.some(isUnmet))
    .map((owner) => ({ owner, entries: owner.entries.filter(isUnmet) }));
  const isEdited = (entry: E): boolean => unmet.some(({ owner }) => isEditedForm(entry, owner));
  const undeclared = found.filter(
    (entry) =>
      !ownersByKey.has(entry.key) &&
      managed.has(family.argumentOf(entry)) &&
      !family.isExempt?.(entry) &&
      !entry.origin &&
      !managerOf(parent, entry) &&
      !isEdited(entry),
  );
  return { standalone, ownersByKey, liveByKey, undeclared, unmet };
});

/** All that the standalone resources declare. */
export const claimedEntries = <E extends Entry>(parent: Parent<E>): E[] =>
  ownershipOf(parent).standalone.flatMap(({ entries }) => entries);

/** What the source of an owner's stack asks of a parent. */
export const wishesOn = ({ id, family }: Parent, owner: Owner | undefined): Wish[] | undefined =>
  owner?.state.source?.wishesOn(id, family.declaredBy.claim);

/** The standalone resources that declare any of these entries. */
export function ownersOf<E extends Entry>(parent: Parent<E>, entries: Entry[]): Claim<E>[] {
  const { ownersByKey } = ownershipOf(parent);
  return [...new Set(entries.flatMap(({ key }) => ownersByKey.get(key) ?? []))];
}

/** The parent's own resources. */
export function holdersOf<E extends Entry>({ declared, family }: Parent<E>): Holder<E>[] {
  return declared.filter(({ kind }) => kind === family.declaredBy.holder) as Owner[] as Holder<E>[];
}

export function groupResources(group: Group): DeclaredGroup[] {
  return declarationsOf(group.declared, 'group');
}

/** Every group that a state holds, under its id as a live one is. */
export const declaredGroups = remembered(({ states }: Evidence) =>
  declarationsOf(allDeclarations(states), 'group').map((group) => ({ ...group, id: group.resource })),
);

/** A plan's changes to the standalone resources of a parent, or to its own. */
export function plannedOn<E extends Entry>(parent: Parent<E>, role: 'claim'): Change<Claim<E>>[];
export function plannedOn<E extends Entry>(parent: Parent<E>, role: 'holder'): Change<Holder<E>>[];
export function plannedOn({ changes, family }: Parent, role: 'claim' | 'holder'): Change<Owner>[] {
  return changes.filter(({ kind }) => kind === family.declaredBy[role]);
}

/** A holder lists what its last refresh saw or, after an update, the inline entries that it wanted. */
export function isListedByHolder(parent: Parent, entries: Entry[], since = 0): boolean {
  return holdersOf(parent).some(
    (holder) => !predates(holder, since) && sharedEntries(holder.entries, entries).length > 0,
  );
}

/** Whether a state that was read knows this parent, so that an entry's absence from the states means something. */
export function isInState({ plan }: Evidence, { declared }: Subject): boolean {
  return plan !== undefined || declared.some(({ kind }) => kind !== 'workload');
}

/** State is saved after the calls, so one that is older than a call cannot show its outcome. */
export function predates({ state }: Owner, time: number): boolean {
  return state.writtenAt !== undefined && state.writtenAt < time;
}

/** The Terraform that will run a fix: a user agent knows the provider, and a state or plan knows the flavour. */
export function toolchainOf({ plan }: Evidence, subject: Subject | Resource): Toolchain {
  if (plan || !('calls' in subject)) return plan?.state.toolchain ?? {};
  const stated = subject.declared[0]?.state.toolchain;
  const called = (subject.failures.at(-1) ?? subject.calls.findLast(byTerraform))?.caller.toolchain;
  // From 1.12 OpenTofu's user agent gives a fixed version.
  const version = stated?.flavour === 'opentofu' ? stated.version : (called?.version ?? stated?.version);
  return { ...(called ?? stated), flavour: stated?.flavour, version, namesRegions: stated?.namesRegions };
}

/** Every form of every resource that has a part in it, those that a plan takes away included. */
export function ownersAt({ declared, changes }: Subject): Owner[] {
  return [...declared, ...changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())];
}
