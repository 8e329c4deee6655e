import { blockOf, moved, renamed, splitAddress, typeOf, withoutKey } from '../model/address.ts';
import { distinctEntries, type Entry, sameEntries, slotOf } from '../model/entry.ts';
import { ignoredBy, isStateEdit, makesCreateFirst, type SourceEdit, type StateEdit, type Step } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import type { Change } from '../model/plan.ts';
import type { Slot, Stack } from './stack.ts';

/** A stack with a fix's steps taken, and its apply still to come. */
export interface Edited extends Stack {
  /** The slots that the steps touch, and all that share an entry with those. */
  knot: Slot[];
  /** What commands remove after the apply. */
  closed: Entry[];
  /** Why Terraform would refuse the steps. */
  refusals: string[];
}

export const entriesOf = ({ had = [], wants = [] }: Slot): Entry[] => [...had, ...wants];

/** What a plan would do with a slot. */
export function actionOf(slot: Slot, { parent: { family }, live }: Stack): Change['action'] {
  const { address, had, wants, inline } = slot;
  if (inline) {
    const listed = live.filter((entry) => inline.includes(family.argumentOf(entry)));
    return sameEntries(listed, wants ?? []) ? 'no-op' : 'update';
  }
  if (!had || !wants) return had ? 'delete' : wants ? 'create' : 'no-op';
  return slot.isForced ? 'replace' : family.fixes.actionOf(typeOf(address), had, wants);
}

function knotOf({ slots, parent: { family } }: Stack, touched: Set<string>): Slot[] {
  // A holder has a part in every entry of an argument that it lists.
  const listed = new Set([...slots.values()].flatMap(({ inline = [] }) => inline));
  const marksOf = (slot: Slot): string[] => [
    ...(slot.inline ?? []),
    ...entriesOf(slot).flatMap((entry) => [
      slotOf(entry),
      ...[family.argumentOf(entry)].filter((one) => listed.has(one)),
    ]),
  ];
  const sharing = indexBy(slots.values(), marksOf);
  const knot = new Set([...touched].flatMap((address) => slots.get(address) ?? []));
  for (const slot of knot) {
    for (const mark of marksOf(slot)) {
      for (const other of sharing.get(mark) ?? []) knot.add(other);
      sharing.delete(mark);
    }
  }
  return [...knot];
}

export function edited(stack: Stack, steps: Step[]): Edited {
  const slots = new Map(stack.slots);
  const next: Edited = { ...stack, slots, knot: [], closed: [], refusals: [] };
  const touched = new Set(stack.isRehomed ? slots.keys() : []);
  const { argumentOf } = stack.parent.family;
  const put = (address: string, part: Partial<Slot>): void => {
    slots.set(address, { address, ...slots.get(address), ...part });
    touched.add(address);
  };
  const instancesOf = (address: string): Slot[] =>
    [...slots.values()].filter((slot) => slot.wants && blockOf(slot.address) === blockOf(address));

  function list(address: string, inline: string[]): void {
    put(address, { inline, wants: slots.get(address)?.wants?.filter((entry) => inline.includes(argumentOf(entry))) });
  }

  function editSource(edit: SourceEdit & { address: string }): void {
    const { address } = edit;
    const { inline } = slots.get(address) ?? {};
    if (edit.op === 'delete') put(address, { wants: undefined });
    else if (edit.op === 'rename')
      for (const { address: old, wants, createsFirst } of instancesOf(address)) {
        put(old, { wants: undefined });
        put(renamed(old, edit.name), { wants, createsFirst });
      }
    else if (edit.op === 'reorder') {
      const at = (index: number): string => `${withoutKey(address)}[${index}]`;
      const items = edit.order.map((index) => slots.get(at(index))?.wants);
      for (const [index, wants] of items.entries()) if (edit.order[index] !== index) put(at(index), { wants });
    } else if (makesCreateFirst(edit))
      for (const slot of instancesOf(address)) put(slot.address, { createsFirst: true });
    else if (inline) {
      const dropped = edit.op === 'remove' && edit.path.length === 1 ? edit.path : ignoredBy(edit);
      list(
        address,
        inline.filter((argument) => !dropped.includes(argument)),
      );
    } else if (slots.has(address)) touched.add(address);
  }

  function editState(edit: StateEdit): void {
    const { address, byCommand } = edit;
    if (edit.op === 'import') {
      if (slots.get(address)?.had) next.refusals.push(`the state holds ${address} already`);
      put(address, { had: edit.entries ?? [] });
      return;
    }
    const isWhole = edit.op === 'move' && !splitAddress(address).key;
    const sources = isWhole
      ? [...slots.values()].filter((slot) => moved(slot.address, address, '') !== slot.address)
      : [slots.get(address) ?? []].flat();
    for (const { address: from, had, wants, isForced } of sources.filter(({ had }) => had)) {
      if (wants && !byCommand) next.refusals.push(`${from} is still declared`);
      put(from, { had: undefined, isForced: false });
      if (edit.op !== 'move') continue;
      const to = moved(from, address, edit.to);
      if (slots.get(to)?.had) next.refusals.push(`the state holds ${to} already`);
      put(to, { had, isForced });
    }
  }

  for (const step of steps) {
    if (step.op === 'run') {
      if (step.opens) next.live = distinctEntries([...next.live, ...step.opens]);
      next.closed.push(...(step.closes ?? []));
    } else if (step.op === 'ask') {
      const { address, entries, inline = slots.get(address)?.inline, had = slots.get(address)?.had } = step;
      const wants = entries?.length === 0 && !inline ? undefined : (entries ?? slots.get(address)?.wants);
      put(address, { wants, inline, had });
      if (step.met) next.live = distinctEntries([...next.live, ...step.met]);
    } else if (isStateEdit(step)) editState(step);
    else if (step.op !== 'note' && step.address) editSource({ ...step, address: step.address });
  }
  next.knot = knotOf(next, touched);
  return next;
}
