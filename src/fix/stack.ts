import { memoize, uniq } from 'es-toolkit';
import type { Evidence, Parent } from '../evidence/evidence.ts';
import { currentEntries } from '../evidence/history.ts';
import { holdersOf, liveBeforePlan, ownershipOf, plannedOn, toolchainOf } from '../evidence/ownership.ts';
import { blockOf, splitAddress, typeOf } from '../model/address.ts';
import { allDeclarations, type Claim, type Holder, type StateInfo } from '../model/declaration.ts';
import { distinctEntries, type Entry, entriesWithout, sharedEntries } from '../model/entry.ts';
import type { Fix } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import type { Change } from '../model/plan.ts';
import { remembered } from '../model/remembered.ts';
import { entriesWished } from '../model/source.ts';

/** One address: what the state has there once it is refreshed, and what the configuration asks for. */
export interface Slot {
  address: string;
  had?: Entry[];
  wants?: Entry[];
  /** For the parent's own resource, the arguments in which it lists `wants`. */
  inline?: string[];
  createsFirst?: boolean;
  /** It is replaced even if nothing differs. */
  isForced?: boolean;
}

/** One stack's part in one parent, beside what is live. A fix is played on this. */
export interface Stack {
  evidence: Evidence;
  parent: Parent;
  state: StateInfo;
  slots: Map<string, Slot>;
  live: Entry[];
  /** What other stacks declare. */
  others: Entry[];
  /** The fix keeps a parent that the plan would make anew, and so has a part in all that is under it. */
  isRehomed: boolean;
}

type Draft = Pick<Stack, 'live'> & { slots: Slot[] };

const isForced = ({ reason = '' }: Change<Claim<Entry>>): boolean => /^replace_(by_|because_tainted)/.test(reason);

/** A plan hides `ignore_changes`, so a holder that changes nothing may only seem to list what it has. */
function holderInPlan({ address, action, before, after, changed }: Change<Holder<Entry>>, parent: Parent): Slot[] {
  const isSure = (argument: string): boolean =>
    action === 'create' || changed.includes(argument) || after?.state.source?.listingOf(address, argument) === 'inline';
  const inline = after?.inline.filter(isSure) ?? [];
  const wants = after?.entries.filter((entry) => inline.includes(parent.family.argumentOf(entry)));
  return after || before ? [{ address, inline, wants, had: before && [] }] : [];
}

const addressesById = remembered((aliases: Map<string, string>) => indexBy(aliases, ([, id]) => [id]));
const noAliases = new Map<string, string>();

function inPlan(evidence: Evidence, parent: Parent, aliases = noAliases): Draft {
  const { family, id } = parent;
  const planned = (addressesById(aliases).get(id) ?? []).map(([address]) => evidence.parent(family, address));
  const [claims, holders] = [
    uniq([parent, ...planned].flatMap((one) => plannedOn(one, 'claim'))),
    uniq([parent, ...planned].flatMap((one) => plannedOn(one, 'holder'))),
  ];
  const rehomed = (slot: Slot): Slot =>
    aliases.size === 0
      ? slot
      : { ...slot, wants: slot.wants?.map((entry) => family.rehomed(entry, (one) => aliases.get(one) ?? one)) };
  const slots = claims.map((change) => ({
    // No edit can name a deposed object.
    address: change.before?.deposed ? `${change.address} (deposed)` : change.address,
    had: change.action === 'forget' ? undefined : change.before?.entries,
    wants: change.after?.entries,
    createsFirst: change.createFirst || evidence.plan?.state.source?.createsFirst(change.address),
    isForced: isForced(change),
  }));
  const refreshed = [...holders, ...claims].flatMap(({ before }) => (before?.resource === id ? before.entries : []));
  return {
    slots: [...slots, ...holders.flatMap((change) => holderInPlan(change, parent))].map(rehomed),
    live: liveBeforePlan(evidence, parent) ?? distinctEntries(refreshed),
  };
}

/** Without the source, the configuration is taken to ask for what the state has. */
function inState(parent: Parent, state: StateInfo): Draft {
  const { family, id } = parent;
  const { source } = state;
  const claims = ownershipOf(parent).standalone.filter((claim) => claim.state.name === state.name);
  const live = distinctEntries([
    ...currentEntries(parent),
    ...(parent.live ? [] : claims.flatMap(({ entries }) => entries)),
  ]);
  const liveKeys = new Set(live.map(({ key }) => key));
  const wishes = indexBy(source?.wishesOn(id, family.declaredBy.claim) ?? [], ({ address }) => [address]);
  const wished = (address: string): Entry[] | undefined => entriesWished(wishes.get(address));
  const made = claims.map(({ address, entries, deposed, tainted, createBeforeDestroy }) => ({
    address: deposed ? `${address} (deposed)` : address,
    // A refresh drops a resource that lacks any of its entries.
    had: entries.every(({ key }) => liveKeys.has(key)) ? entries : undefined,
    wants: deposed || source?.declares(address) === false ? undefined : (wished(address) ?? entries),
    createsFirst: createBeforeDestroy,
    isForced: tainted,
  }));
  const holders = holdersOf(parent)
    .filter((holder) => holder.state.name === state.name)
    .map(({ address, inline, entries }) => {
      const listed =
        wished(address) ??
        entriesWithout(
          sharedEntries(entries, live),
          claims.flatMap((one) => one.entries),
        );
      return { address, inline, had: [], wants: listed.filter((entry) => inline.includes(family.argumentOf(entry))) };
    });
  const unmade = [...wishes.keys()].map((address) => ({ address, wants: wished(address) }));
  return { slots: [...unmade, ...made, ...holders], live };
}

export function stackOf(evidence: Evidence, parent: Parent, fix: Pick<Fix, 'state' | 'aliases'>): Stack {
  const states = parent.declared.filter(({ kind }) => kind !== 'workload').map(({ state }) => state);
  const stated = fix.state ?? evidence.plan?.state ?? states.find(({ source }) => source) ?? states[0];
  const { slots, live } =
    evidence.plan && stated?.name === evidence.plan.state.name
      ? inPlan(evidence, parent, fix.aliases)
      : inState(parent, stated ?? { name: '', toolchain: {} });
  const toolchain = fix.state?.toolchain ?? toolchainOf(evidence, parent);
  return {
    evidence,
    parent,
    state: { name: '', ...stated, toolchain },
    slots: new Map(slots.map((slot) => [slot.address, slot])),
    live,
    isRehomed: addressesById(fix.aliases ?? noAliases).has(parent.id),
    others: ownershipOf(parent).standalone.flatMap(({ state, entries }) =>
      state.name === stated?.name ? [] : entries,
    ),
  };
}

interface Instance {
  address: string;
  /** The state has it already. */
  isKept: boolean;
}

/** By state and type, and within those by block. Fixes touch few of them, so each is indexed when it is first asked for. */
const instancesIn = remembered(({ plan, states }: Evidence) => {
  const added = new Set(plan?.changes.flatMap(({ before, after }) => (!before && after) || []));
  const all = plan ? plan.changes.flatMap(({ after }) => after ?? []) : allDeclarations(states);
  const byState = indexBy(all, ({ state }) => [state.name]);
  return memoize((name: string) =>
    memoize((type: string) => {
      const own = (byState.get(name) ?? []).filter((one) => one.type === type);
      const instances = own.map((one) => ({ address: one.address, state: one.state, isKept: !added.has(one) }));
      return indexBy(instances, ({ address, state }) => [placeOfBlock(address, state)]);
    }),
  );
});

/** Two calls of one module share its blocks, which only the source shows. */
function placeOfBlock(address: string, { source }: StateInfo): string {
  const place = source?.placeOf(address);
  return place && !place.installed ? `${place.file}:${place.line} ${splitAddress(address).resource}` : blockOf(address);
}

/** All that the block of an address declares, under whatever parent. */
export function instancesOfBlock({ evidence, state }: Stack, address: string): Instance[] {
  return instancesIn(evidence)(state.name)(typeOf(address)).get(placeOfBlock(address, state)) ?? [];
}
