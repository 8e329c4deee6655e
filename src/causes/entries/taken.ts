import { memoize } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { currentEntries, lastCallOn, requestedBy } from '../../evidence/history.ts';
import { ownershipOf, ownersOf, plannedOn, toolchainOf } from '../../evidence/ownership.ts';
import { code } from '../../families/declaring.ts';
import type { Slots } from '../../families/family.ts';
import { isDuplicateIn, kindAt } from '../../families/index.ts';
import { splitAddress } from '../../model/address.ts';
import { type Call, describeCaller, isDenial } from '../../model/call.ts';
import type { Claim } from '../../model/declaration.ts';
import { type Entry, slotOf } from '../../model/entry.ts';
import { ask, type Fix, fix, inTurn, remove, set } from '../../model/fix.ts';
import type { Slotted } from '../../model/network.ts';
import { isoTime } from '../../model/time.ts';
import type { Toolchain } from '../../model/toolchain.ts';
import { declares, noAccountDoubt, type Problem, requester, type SharedCause, unseenStateDoubt } from '../cause.ts';

/** A request for a slot that holds something else. */
interface Clash {
  parent: Parent;
  slots: Slots<Entry, { id: string }>;
  call: Call;
  wanted: Slotted;
  occupant: Entry;
  owner?: Claim<Entry>;
  toolchain: Toolchain;
}

const isPlain = (address: string): boolean => !address.includes('[');

/** The owner takes the value that the other resource asks for, which EC2 changes in one call. */
function handingValueTo({ parent, slots, wanted, occupant }: Clash, owner: Claim<Entry>, address: string): Fix {
  const [from, to = ''] = [occupant, wanted].map((entry) => slots.valueArgument?.(entry));
  const isBeside =
    [owner.address, address].every(isPlain) && splitAddress(owner.address).module === splitAddress(address).module;
  const expression = isBeside ? owner.state.source?.expressionAt(address, to) : undefined;
  const title = `If the new one is meant, give ${owner.address} its ${to}, and delete ${address}. The ${parent.family.words.entry} is then replaced without a gap.`;
  return fix(
    title,
    expression !== undefined && [
      from !== to && remove(owner.address, from ?? ''),
      set(owner.address, to, code(expression)),
      { op: 'delete', address },
      ask(owner.address, [wanted]),
    ],
    { risk: `Traffic takes another way: ${slots.clash(occupant, wanted)}.` },
  );
}

/** `held` has what each slot holds or is to hold, and gains those that a fix takes. */
function fixesFor(clash: Clash, held: Map<string, Entry>): Fix[] {
  const { parent, slots, call, wanted, occupant, owner } = clash;
  const { entry, parent: parentWord } = parent.family.words;
  const isClaim = kindAt(call.address) === parent.family.declaredBy.claim;
  const address = isClaim ? call.address : undefined;
  const failing = call.address ?? 'the resource that fails';
  if (slots.elsewhere) {
    const moved = address && slots.elsewhere(address, wanted, occupant, (entry) => held.get(slotOf(entry)));
    if (!moved)
      return [fix(`Give the ${entry} of ${failing} a free number that keeps its order. Do not import over the other.`)];
    held.set(slotOf(moved.entry), moved.entry);
    return [inTurn(moved.fix, fix('', { ...ask(address, [moved.entry]), isMoved: true }))];
  }
  const leaving = fix(`If the ${entry} that is there is meant, take the new one out of ${failing}.`);
  if (occupant.origin === 'fixed')
    return [
      fix(
        `AWS keeps that ${entry} in the ${parentWord}. Take it out of ${failing}, or give it a narrower destination.`,
      ),
    ];
  const refusal = slots.refusalOf?.([occupant], [wanted], clash.toolchain);
  if (refusal)
    return [fix(`If the new one is meant, upgrade the provider first. This one stops with ${refusal}.`), leaving];
  if (owner) return [handingValueTo(clash, owner, failing), leaving];
  const importing = fix(
    `If the new one is meant, import the ${entry} into ${failing}. The apply then changes it without a gap.`,
    address !== undefined && [
      ...parent.family.fixes.importing(address, [occupant], []),
      { ...ask(address, [wanted]), met: [occupant] },
    ],
    { risk: `Traffic takes another way: ${slots.clash(occupant, wanted)}.` },
  );
  return [importing, leaving];
}

function problemOf(clash: Clash, evidence: Evidence): Omit<Problem, 'fixes'> {
  const { parent, slots, call, wanted, occupant, owner } = clash;
  const { describe, words } = parent.family;
  const maker = lastCallOn(evidence.past(parent), 'add', occupant);
  const made = maker && `${describeCaller(maker.caller)} made the one that is there at ${isoTime(maker.time)}.`;
  const isKnown = wanted.value !== undefined;
  const isOwned = owner !== undefined || occupant.origin !== undefined;
  return {
    on: parent,
    severity: 'high',
    confidence: !isKnown ? 'possible' : parent.live ? 'certain' : 'likely',
    summary: `${requester(call)} asks for ${describe([wanted])}, but ${slots.clash(occupant, wanted)}.`,
    why: [words.sameness, owner ? `${owner.address} declares the one that is there.` : made].filter(Boolean).join(' '),
    calls: [call],
    background: maker && !call.planned ? [maker] : [],
    facts: owner ? [declares(parent, owner)] : [{ when: 'now', text: `${describe([occupant])} is live` }],
    owners: owner ? [owner] : [],
    entries: [wanted],
    doubts: [
      ...(isKnown ? [] : ['It may ask for the very one that is there, which an import would then mend.']),
      ...(parent.live ? [] : [noAccountDoubt]),
      ...(isOwned ? [] : [unseenStateDoubt(evidence)]),
    ],
    wantsHistoryOf: maker || isOwned ? [] : [parent.id],
  };
}

/** EC2 said that the slot was taken, and nothing that was read shows by what. */
function unseen(parent: Parent, call: Call, wanted: Entry): Problem {
  return {
    on: parent,
    severity: 'high',
    confidence: 'likely',
    summary: `${requester(call)} asks for ${parent.family.describe([wanted])}, but its place is taken.`,
    why: parent.family.words.sameness,
    calls: [call],
    entries: [wanted],
    fixes: [fix('Run this again with access to the account, which shows what is there.')],
    doubts: [noAccountDoubt],
  };
}

function takenOn(parent: Parent, evidence: Evidence): Problem[] {
  const { slots, writes } = parent.family;
  const failed = parent.failures.filter((call) => call.action === writes.add && !isDenial(call));
  if (!slots || failed.length === 0) return [];
  const live = new Map(currentEntries(parent).map((entry) => [slotOf(entry), entry]));
  const asked = [...ownershipOf(parent).standalone, ...plannedOn(parent, 'claim').flatMap(({ after }) => after ?? [])];
  const held = new Map([
    ...asked.flatMap(({ entries }) => entries).map((entry) => [slotOf(entry), entry] as const),
    ...live,
  ]);
  // Two resources that clash must not be given the same free slot, and each retry of one must.
  const fixesOf = memoize((clash: Clash) => fixesFor(clash, held), {
    getCacheKey: ({ call, wanted }) => `${call.address} ${wanted.key}`,
  });
  return failed.flatMap((call) =>
    (requestedBy(parent, call) as Slotted[]).flatMap((wanted) => {
      const occupant = live.get(wanted.slot);
      const isRefusal = isDuplicateIn(parent.family, call);
      if (!occupant) return isRefusal && (!parent.live || call.incomplete) ? unseen(parent, call, wanted) : [];
      if (occupant.key === wanted.key || !(isRefusal || occupant.origin === 'fixed')) return [];
      const clash = {
        parent,
        slots,
        call,
        wanted,
        occupant,
        owner: ownersOf(parent, [occupant])[0],
        toolchain: toolchainOf(evidence, parent),
      };
      // The resource that failed has come to own the slot since.
      if (clash.owner && clash.owner.address === call.address && !call.planned && !clash.owner.createBeforeDestroy)
        return [];
      return { ...problemOf(clash, evidence), fixes: fixesOf(clash) };
    }),
  );
}

export const taken: SharedCause = { role: 'taken', givesWayTo: ['address-shift'], inCalls: takenOn, inPlan: takenOn };
