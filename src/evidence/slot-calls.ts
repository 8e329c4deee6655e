import { associations } from '../families/association/index.ts';
import { ownEntries } from '../families/index.ts';
import type { SlotFamily } from '../families/slots.ts';
import { type Call, type SlotCall, succeeded } from '../model/call.ts';
import { allDeclarations, type Declaration, declarationsOf, type States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live } from '../model/live.ts';
import type { Slotted } from '../model/network.ts';

const isSlotCall = (call: Call): call is SlotCall => 'entry' in call;
const goesByAssociation = ({ resource }: Call): boolean => resource.startsWith('rtbassoc-');

/** Files each call that names only an association under its subnet, wherever that association's id was seen. */
export function withSubnets(calls: Call[], states: States, live: Live): Call[] {
  if (!calls.some(goesByAssociation)) return calls;
  const subnets = new Map(
    [
      ...declarationsOf(allDeclarations(states), 'association').flatMap(({ entries }) => entries),
      ...(live.subnets ?? []).flatMap((subnet) => subnet.associations),
    ].map(({ id, parent }) => [id, parent]),
  );
  const own = calls.filter(isSlotCall).filter(({ action }) => action in associations.actions);
  // A replacement ties the id that it names to the one that it gives, so what is known spreads both ways.
  for (const call of [...own, ...own.toReversed()]) {
    const subnet = goesByAssociation(call) ? (subnets.get(call.resource) ?? subnets.get(call.entry.id)) : call.resource;
    for (const id of [call.resource, call.entry.id]) if (id && subnet) subnets.set(id, subnet);
  }
  return calls.map((call) => {
    const subnet = goesByAssociation(call) && subnets.get(call.resource);
    if (!subnet || !isSlotCall(call)) return call;
    return {
      ...call,
      resource: subnet,
      entry: associations.rehomed(call.entry, (id) => (id === call.resource ? subnet : id)),
    };
  });
}

/** Calls of one second are taken as a removal and then an add. A slot that is empty now shows the opposite. */
function endingEmpty(family: SlotFamily, calls: SlotCall[], live: Slotted[]): SlotCall[] {
  const filled = new Set(live.map(({ slot }) => slot));
  const swaps = new Map<SlotCall, SlotCall>();
  for (const [slot, same] of indexBy(calls.filter(succeeded), ({ entry }) => [entry.slot])) {
    const [removal, add] = same.slice(-2);
    const isSwapped =
      removal?.action === family.writes.remove && add?.time === removal.time && add.action !== removal.action;
    if (isSwapped && !filled.has(slot)) swaps.set(removal, add).set(add, { ...removal, time: removal.time + 1 });
  }
  return swaps.size > 0 ? calls.map((call) => swaps.get(call) ?? call) : calls;
}

/** A removal names only a slot, and a replacement only what comes. Earlier calls, or else the states, show what went. */
export function withWhatWent(family: SlotFamily, recorded: Call[], declared: Declaration[], live?: Slotted[]): Call[] {
  const calls = recorded.filter(isSlotCall);
  if (calls.length === 0 || calls[0]?.planned) return recorded;
  const askedFor = new Set(calls.flatMap(({ action, entry }) => (action === family.writes.add ? entry.slot : [])));
  // A holder also lists what a failed update wanted.
  const stated = declared.flatMap((owner) =>
    ownEntries(family, owner).filter((entry) => !('inline' in owner && askedFor.has(entry.slot))),
  );
  const inStates = new Map(stated.map((entry) => [entry.slot, entry]));
  const held = new Map<string, Slotted | undefined>();
  return (live ? endingEmpty(family, calls, live) : calls).flatMap((call): SlotCall[] => {
    const { entry, action, isReplace } = call;
    const was = held.get(entry.slot);
    const isRemoval = action === family.writes.remove;
    const went = held.has(entry.slot) ? was : inStates.get(entry.slot);
    if (succeeded(call)) held.set(entry.slot, isRemoval ? undefined : entry);
    if (isRemoval) return [entry.value === undefined && went ? { ...call, entry: went } : call];
    const hasReplaced = isReplace && succeeded(call) && was && was.key !== entry.key;
    return hasReplaced ? [{ ...call, action: family.writes.remove, entry: was }, call] : [call];
  });
}
