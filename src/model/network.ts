import type { Entry } from './entry.ts';
import type { Direction, Rule } from './rule.ts';

/** An entry that fills a slot. A removal names only the slot, and takes whatever is there. */
export interface Slotted extends Entry {
  parent: string;
  slot: string;
  /** What it holds. Absent where only the slot is known. */
  value?: string;
}

export function inSlot(
  parent: string,
  place: string,
  value?: string,
): Pick<Slotted, 'parent' | 'slot' | 'value' | 'key'> {
  const slot = [parent, place].join(' ');
  return { parent, slot, value, key: [slot, value].join(' ') };
}

/** Its value is its target. */
export interface Route extends Slotted {
  /** A network, or the id of a prefix list. */
  destination: string;
  isBlackhole?: boolean;
  written?: { destination: string; argument?: string };
}

/** Its parent is a subnet, its value a route table, and its id changes with each replacement. */
export type Association = Slotted;

/** A numbered entry of a network ACL. */
export interface AclRule extends Slotted {
  direction: Direction;
  number: number;
  action?: string;
  traffic?: Rule;
  written?: { network: string; ports?: [number, number] };
}
