import type { Entry } from './entry.ts';
import type { SourceEdit } from './fix.ts';
import type { Rule } from './rule.ts';

export interface Position {
  file: string;
  line: number;
}

/** Where the user's own code declares an address: its block, or the call of the installed module that has it. */
export interface Place extends Position {
  /** The block, where it is in an installed module, which the user cannot edit. */
  installed?: Position;
}

/**
 * How a parent's block has an argument that can list entries. `emptied` is a `dynamic` block that makes none, which
 * Terraform takes for `absent`. `ignored` is under `ignore_changes`.
 */
export type Listing = 'inline' | 'absent' | 'emptied' | 'ignored';

/** The entries that the source asks for at one address. */
export interface Wish<E extends Entry = Entry> {
  address: string;
  /** Absent where it is not known. */
  parent?: string;
  /** Absent where a part of them is not known. */
  entries?: E[];
  /** Of the resources that claim such entries. */
  kind: string;
  isInline: boolean;
  /** By the parts that are known. */
  mayAskFor(entry: Entry): boolean;
}

/** All that they ask for. Undefined where a part of that is not known. */
export const entriesWished = <E extends Entry>(wishes: Wish<E>[] | undefined): E[] | undefined =>
  wishes?.every(({ entries }) => entries) ? wishes.flatMap(({ entries = [] }) => entries) : undefined;

/** One `ingress`, `egress` or `route` block of a parent, as it is written. */
export interface InlineBlock<E extends Entry = Rule> {
  /** Its place among the blocks of its kind. */
  index: number;
  expressions: Record<string, string>;
  /** The items of those arguments that are written as lists. */
  items: Record<string, string[]>;
  dynamic?: { collection: string; iterator: string };
  /** Once for a static block. A dynamic one makes entries for each key and value of its collection. */
  made: { key?: unknown; value?: unknown; entries: E[] }[];
}

/** A range of a file's text, and what takes its place. Line ends are `\n` here, whatever the file has. */
export interface Splice {
  file: string;
  start: number;
  end: number;
  text: string;
}

/** The Terraform source of one plan or state. Undefined always means that it cannot tell. */
export interface Source {
  folder: string;
  placeOf(address: string): Place | undefined;
  /** Whether it has the block of an address. */
  has(address: string): boolean | undefined;
  /** Whether it has this instance. */
  declares(address: string): boolean | undefined;
  createsFirst(address: string): boolean;
  listingOf(address: string, argument: string): Listing | undefined;
  /** Those that are, or may be, on this parent. `kind` is that of the family's claims. */
  wishesOn<E extends Entry>(parent: string, kind: string): Wish<E>[] | undefined;
  wishesAt<E extends Entry>(address: string): Wish<E>[] | undefined;
  /** An argument as it is written. */
  expressionAt(address: string, argument: string): string | undefined;
  inlineBlocks<E extends Entry = Rule>(address: string, argument: string, parent: string): InlineBlock<E>[] | undefined;
  /** How to make an edit in the user's own code. */
  splicesFor(edit: SourceEdit): Splice[] | undefined;
}
