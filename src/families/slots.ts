import { type Call, type SlotCall, succeeded } from '../model/call.ts';
import { sameEntries } from '../model/entry.ts';
import type { Body, Hcl, Part } from '../model/fix.ts';
import type { Slotted } from '../model/network.ts';
import { andMore } from '../model/words.ts';
import { blockNameOf, declaring, nameOf } from './declaring.ts';
import type { Family, Refusal, Slots, Surroundings } from './family.ts';

export type SlotFamily<E extends Slotted = Slotted, L extends { id: string } = { id: string }> = Family<
  E,
  SlotCall,
  L
> & {
  slots: Slots<E, L>;
  onDuplicate: Refusal<E>;
};

export const hasSlots = (family: Family): family is SlotFamily => family.slots !== undefined;

/** A later call in the same slot overcomes a failed one, whatever it holds. */
export const slotKeys = ({ entry }: SlotCall): string[] => [entry.slot];

/** The parts that are the same for every family whose entries fill slots. */
export function bySlots<E extends Slotted>(code: string) {
  const requestOf = (call: Call): E[] => ('entry' in call ? [call.entry as E] : []);
  return {
    onDuplicate: { code },
    requestOf,
    effectOf: (call: SlotCall): E[] => (succeeded(call) ? requestOf(call) : []),
    isExempt: ({ origin }: E): boolean => origin === 'fixed',
    traits: { whenMissing: 'critical', isOftenIgnored: false, removesExactly: false } as const,
    remedyFor: (): undefined => undefined,
  };
}

interface Declaring<E extends Slotted> {
  type: string;
  replacesInPlace: boolean;
  importId(entry: E): string;
  /** A standalone resource's name and arguments. `codeFor` gives the code for an id. */
  resourceOf(entry: E, codeFor: (id: string) => Hcl): { name: string; body: Body };
}

/** The same for their fixes. */
export function slotFixes<E extends Slotted>({ type, replacesInPlace, importId, resourceOf }: Declaring<E>) {
  return {
    actionOf(_: string, had: E[], wants: E[]) {
      if (sameEntries(had, wants)) return 'no-op' as const;
      return replacesInPlace && had[0]?.slot === wants[0]?.slot ? ('update' as const) : ('replace' as const);
    },
    isSpared: (wanted: E, removed: E): boolean => wanted.key !== removed.key,
    importing: (address: string, entries: E[]): Part[] =>
      entries.slice(0, 1).map((entry) => ({ op: 'import', address, id: importId(entry), entries })),
    // Nothing is made live by hand first: a slot that is free can be filled by the apply itself.
    open: (): Part[] => [],
    typesFor: (): string[] => [type],
    declare: (entries: E[], at: Surroundings): Part[] =>
      declaring(entries, at, (entry, of) => {
        const { name, body } = resourceOf(entry, of);
        return { type, name: nameOf(blockNameOf(entry.parent, at) ?? entry.parent.slice(0, 10), name), body };
      }),
  };
}

/** Such as `a; b and 3 more`. */
export function describing<E>(describe: (entry: E) => string): (entries: E[], most?: number) => string {
  return (entries, most = entries.length) =>
    entries.slice(0, most).map(describe).join('; ') + andMore(entries.length - most);
}
