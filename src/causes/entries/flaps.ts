import { uniq } from 'es-toolkit';
import { breath } from '../../evidence/applies.ts';
import type { Parent } from '../../evidence/evidence.ts';
import { callsTo, changesTo, currentEntries, lastCallOn, lastingRemovals } from '../../evidence/history.ts';
import { isListedByHolder, ownersOf, predates } from '../../evidence/ownership.ts';
import { byTerraform, type Call, rulesOf } from '../../model/call.ts';
import { distinctEntries, type Entry, entriesWithout, includesEntry, sameEntries } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import { remembered } from '../../model/remembered.ts';
import { minute } from '../../model/time.ts';
/** Entries that were removed, put back, and removed again by the same caller. */
export interface Flap {
  entries: Entry[];
  /** The last call that put them back before a removal, and that removal. */
  added: Call;
  removed: Call;
  /** Every add and removal of them. */
  calls: Call[];
  cut: boolean;
}

/** An apply that follows within minutes looks like the same one. But an edit would not put back an exact copy, later. */
function quickTurnBefore(parent: Parent, removal: Call, adds: Call[]): Call | undefined {
  const { family, applyOf } = parent;
  const added = adds.findLast(({ time }) => time < removal.time);
  const descriptions = (call: Call): string =>
    uniq(rulesOf(call).map(({ description }) => description))
      .sort()
      .join();
  return (
    added &&
    callsTo(parent, 'remove', applyOf(added)).find(
      (call) =>
        added.time - call.time > breath &&
        sameEntries(family.effectOf(call), family.effectOf(added)) &&
        descriptions(call) === descriptions(added),
    )
  );
}

function flapOf(parent: Parent, entry: Entry, removals: Call[]): Flap[] {
  const adds = callsTo(parent, 'add', changesTo(parent, entry));
  const removed = removals.at(-1);
  const previous = removed && (removals.at(-2) ?? quickTurnBefore(parent, removed, adds));
  if (!removed || !previous || previous.caller.principal !== removed.caller.principal) return [];
  const added = adds.findLast(({ time }) => time >= previous.time && time <= removed.time);
  const cut = !includesEntry(currentEntries(parent), entry);
  // It is over once the remover has run again and left the entry alone.
  const restoredAt = adds.at(-1)?.time ?? 0;
  const ranSince = (call: Call): boolean =>
    call.caller.principal === removed.caller.principal && (parent.applyOf(call)[0]?.time ?? 0) > restoredAt;
  const isKept = byTerraform(removed) && isListedByHolder(parent, [entry], restoredAt);
  if (!added || (!cut && (isKept || parent.calls.some(ranSince)))) return [];
  return [{ entries: [entry], added, removed, calls: [...adds, previous, ...removals], cut }];
}

export const flapsOn = remembered((parent: Parent): Flap[] => {
  const removals = lastingRemovals(parent).filter(({ call }) => call.caller.kind !== 'guard');
  const removalsByKey = indexBy(removals, ({ entries }) => entries.map(({ key }) => key));
  const flaps = distinctEntries(removals.flatMap(({ entries }) => entries)).flatMap((entry) =>
    flapOf(parent, entry, removalsByKey.get(entry.key)?.map(({ call }) => call) ?? []),
  );
  const together = indexBy(flaps, ({ added, removed, cut }) => [`${added.caller.principal} ${removed.id} ${cut}`]);
  return [...together.values()].flatMap((same) =>
    same.slice(0, 1).map((flap) => ({
      ...flap,
      entries: same.flatMap(({ entries }) => entries),
      calls: uniq(same.flatMap(({ calls }) => calls)),
    })),
  );
});

/** Each of the two callers removes what the other adds. */
export function isMutual(parent: Parent, { added, removed }: Flap): boolean {
  const [adder, remover] = [added.caller.principal, removed.caller.principal];
  const isAddedByRemover = (entry: Entry): boolean =>
    callsTo(parent, 'add', changesTo(parent, entry)).some(({ caller }) => caller.principal === remover);
  return (
    adder !== remover &&
    lastingRemovals(parent).some(
      ({ call, entries }) => call.caller.principal === adder && entries.some(isAddedByRemover),
    )
  );
}

const placesIn = remembered((calls: Call[]) => new Map(calls.map((call, place) => [call, place])));

/** The add of a slot that held the very same already, where that was the last change before a removal. */
export function secondAddBefore(parent: Parent, entry: Entry, removal: Call): Call | undefined {
  const changes = parent.family.slots ? changesTo(parent, entry) : [];
  const place = placesIn(changes).get(removal) ?? 0;
  const adds = callsTo(parent, 'add', changes.slice(Math.max(place - 2, 0), place));
  const isCreate = (call: Call): boolean => byTerraform(call) && !('isReplace' in call && call.isReplace);
  return adds.length === 2 && adds.every(isCreate) ? adds[1] : undefined;
}

/** What Terraform removed, and is still gone, although a standalone resource declares it. */
export function removedThoughDeclared(parent: Parent) {
  const isDeclared = (entry: Entry): boolean => ownersOf(parent, [entry]).some((owner) => !owner.deposed);
  return lastingRemovals(parent).flatMap(({ call, entries: removed }) => {
    const entries = entriesWithout(removed.filter(isDeclared), currentEntries(parent)).filter(
      (entry) => lastCallOn(parent, 'remove', entry) === call,
    );
    if (entries.length === 0 || !byTerraform(call)) return [];
    const owners = ownersOf(parent, entries);
    const makers = entries.flatMap((entry) => lastCallOn(parent, 'add', entry, call.time) ?? []);
    const oneStack = makers.every(({ caller }) => caller.principal === call.caller.principal);
    // An inline update saves the holder without the entry. The destroy of a second owner does not touch the holder.
    const isUnlisted = !isListedByHolder(parent, entries, call.time) || ('ruleIds' in call && call.ruleIds.length > 0);
    const byHolder = isUnlisted && !entries.some((entry) => secondAddBefore(parent, entry, call));
    // The owner itself may have been destroyed, and leaves its state only when the apply ends.
    const mayBeDestroyed = oneStack && owners.every((owner) => predates(owner, call.time));
    const wait = mayBeDestroyed ? 30 * minute : parent.family.traits.removesExactly && minute;
    return { call, entries, owners, makers, byHolder, settlesAt: wait ? call.time + wait : undefined };
  });
}
