import { entriesRead, familiesOf, kindAt, plainReads, topicsByAction } from '../../families/index.ts';
import { hasSlots, type SlotFamily } from '../../families/slots.ts';
import { entriesHeldBy } from '../../model/declaration.ts';
import { inSlotsOf, outsideSlotsOf } from '../../model/entry.ts';
import { type Live, type Needs, unionOf } from '../../model/live.ts';
import { inSlot, type Slotted } from '../../model/network.ts';
import type { Failure, Operation } from '../../model/output.ts';
import type { Applied, Draft } from './applied.ts';

export const slotFamilyOf = ({ action }: Pick<Failure, 'action'>): SlotFamily | undefined =>
  [topicsByAction[action] as SlotFamily].find(hasSlots);

/** What a failed call was about. The error gives the slot at most, and the plan or the source what was to fill it. */
export function failedInSlot(failure: Failure, family: SlotFamily, apply: Applied, live: Live) {
  const { action, address, text = '', resources } = failure;
  const owner = apply.held(address);
  const parent =
    apply.wishedParent(address) ??
    owner?.resource ??
    resources.find((id) => family.namedBy.id.test(id)) ??
    address ??
    '';
  const inError = family.slots.namedIn?.(text);
  const named = inError && family.rehomed(inError, (id) => id || parent);
  const all = action === family.writes.remove ? entriesHeldBy<Slotted>(owner) : (apply.wanted<Slotted>(address) ?? []);
  const asked = named
    ? inSlotsOf(all, [named])
    : all.length > 1
      ? outsideSlotsOf(all, entriesRead(family, live, parent) ?? [])
      : all;
  const entry = asked[0] ?? named ?? inSlot(parent, '');
  return { resource: entry.parent, entry, isPartial: entry.value === undefined, incomplete: !asked[0] && !named };
}

/** The calls of an operation on a route, an association or an ACL that EC2 took. Undefined for any other operation. */
export function passedInSlots(operation: Operation, apply: Applied): Draft[] | undefined {
  const { address, verb, startsAt, endsAt } = operation;
  const kind = kindAt(address);
  const family = familiesOf(kind).find(hasSlots);
  if (!family) return undefined;
  const calls = (action: Draft['action'], entries: Slotted[], at: number): Draft[] =>
    entries.map((entry) => ({ action, resource: entry.parent, entry, at, address }));
  const removed = apply
    .forecastOf(address)
    .flatMap((call) => (call.action === family.writes.remove && 'entry' in call ? call.entry : []));
  // A list that is changed in place is cut down only once all its adds have passed.
  if (kind === family.declaredBy.holder)
    return endsAt !== undefined || !family.slots.replacesInPlace
      ? calls(family.writes.remove, removed, startsAt - 1)
      : [];
  if (endsAt === undefined) return [];
  if (verb === 'destroy') return calls(family.writes.remove, removed, endsAt);
  return calls(family.writes.add, entriesHeldBy(apply.held(address)), startsAt);
}

/** What to read so that the calls of an apply's failures on slots can be worked out. */
export function slotNeedsOf(apply: Applied): Needs {
  return unionOf(
    apply.failures.flatMap((failure) => {
      const family = slotFamilyOf(failure);
      return family ? plainReads(family, failedInSlot(failure, family, apply, {}).resource) : [];
    }),
  );
}
