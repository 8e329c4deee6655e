import { uniq } from 'es-toolkit';
import type { StateInfo } from './declaration.ts';
import type { Entry } from './entry.ts';

/** A value in a configuration. Text is always quoted; only an `expression` is code. */
export type Hcl = Scalar | { expression: string } | Hcl[];
export type Scalar = string | number | boolean;
export type Body = Record<string, Hcl | undefined>;

/** A change to what the state holds. A block makes it during the apply, or else a command does. */
export type StateEdit = { address: string; byCommand?: boolean } & (
  | { op: 'import'; id: string; entries?: Entry[] }
  | { op: 'move'; to: string }
  | { op: 'forget' /** Other instances of its block are still declared. */; blockStays?: boolean }
);

/**
 * A change to the source. Without an address, the evidence did not say which resource it is. A path leads to an
 * argument through nested blocks, and a number in it picks one of several.
 */
export type SourceEdit =
  | { op: 'declare'; address: string; body: Body; beside?: string }
  | { op: 'delete'; address: string }
  | { op: 'rename'; address: string; name: string }
  /** The list that `count` goes through. `order` has, for each new place, the index that the item has now. */
  | { op: 'reorder'; address: string; order: number[] }
  /** With `was`, that literal is changed wherever the argument takes it from. */
  | { op: 'set'; address?: string; path: string[]; value: Hcl; was?: Scalar }
  | { op: 'remove'; address?: string; path: string[] }
  | { op: 'respell'; address?: string; path: string[]; from: string; to: string }
  /** An item goes from the list behind an argument, all but the first `keeping` times that it stands there. */
  | { op: 'drop'; address?: string; path: string[]; item: string; keeping: number }
  | { op: 'swap'; address?: string; names: [string, string] }
  | { op: 'add-block'; address?: string; name: string; body: Body };

export type Edit = StateEdit | SourceEdit;

export interface Command {
  op: 'run';
  /** `terraform` stands for OpenTofu too, and `ec2` for the AWS CLI's `aws ec2` in the finding's region. */
  program: 'terraform' | 'ec2' | 'tfmedic';
  words: string[];
  /** What it makes live, before the apply. */
  opens?: Entry[];
  /** What it removes, after the apply. */
  closes?: Entry[];
}

/**
 * Never shown: what the configuration asks for at an address, once the edits before this step are made. The fix must
 * bring the address to hold that, and is completed with the moves and imports that it takes.
 */
export interface Ask {
  op: 'ask';
  address: string;
  /** Absent where the plan or the source says. */
  entries?: Entry[];
  /** For a parent's own resource, the arguments that list them. */
  inline?: string[];
  /** What the state is taken to have there, where none was read. */
  had?: Entry[];
  /** They stand for what the address asked for, in other slots. */
  isMoved?: boolean;
  /** What EC2 has said is live, whether or not the account was read. */
  met?: Entry[];
}

export type Step = Edit | Command | Ask | { op: 'note'; text: string };

/** One way to mend a problem. Several are alternatives. */
export interface Fix {
  title: string;
  steps: Step[];
  risks: string[];
  /** What the user must fill in, since the evidence does not tell. */
  blanks: string[];
  /** The stack that it is for, where that need not be the plan's or the source's. */
  state?: StateInfo;
  /** With it, the parents that the plan has at these addresses are the live ones with these ids. */
  aliases?: Map<string, string>;
}

/** Text is a note, and what is false is left out. */
export type Part = Step | string | { risk: string } | { blank: string } | false | undefined;

export function fix(title: string, ...nested: (Part | Part[])[]): Fix {
  const parts = nested.flat().map((part) => (typeof part === 'string' ? { op: 'note' as const, text: part } : part));
  return {
    title,
    steps: parts.flatMap((part) => (part && 'op' in part ? part : [])),
    risks: parts.flatMap((part) => (part && 'risk' in part ? part.risk : [])),
    blanks: uniq(parts.flatMap((part) => (part && 'blank' in part ? part.blank : []))),
  };
}

/** One fix that takes these in turn. */
export function inTurn(...parts: (Fix | false | undefined)[]): Fix {
  const fixes = parts.flatMap((part) => part || []);
  const lead = fixes.find(({ title }) => title);
  return {
    ...fixes[0],
    ...fix(lead?.title ?? '', ...fixes.map((one) => [one !== lead && (one.title || false), ...one.steps])),
    risks: uniq(fixes.flatMap(({ risks }) => risks)),
    blanks: uniq(fixes.flatMap(({ blanks }) => blanks)),
  };
}

export const isEdit = (step: Step): step is Edit => !['run', 'ask', 'note'].includes(step.op);
export const isStateEdit = (step: Step): step is StateEdit => ['import', 'move', 'forget'].includes(step.op);
export const isSourceEdit = (step: Step): step is SourceEdit => isEdit(step) && !isStateEdit(step);

export const run = (program: Command['program'], ...words: string[]): Command => ({ op: 'run', program, words });

export const ask = (address: string, entries?: Entry[]): Ask => ({ op: 'ask', address, entries });

export function set(address: string | undefined, path: string, value: Hcl, was?: Scalar): SourceEdit {
  return { op: 'set', address, path: path.split('.'), value, was };
}

export function remove(address: string | undefined, path: string): SourceEdit {
  return { op: 'remove', address, path: path.split('.') };
}

export const createFirst = (address: string | undefined): SourceEdit =>
  set(address, 'lifecycle.create_before_destroy', true);

export function ignoreChanges(address: string | undefined, ...attributes: string[]): SourceEdit {
  const names = attributes.map((expression) => ({ expression }));
  return set(address, 'lifecycle.ignore_changes', names);
}

/** The arguments that a step has Terraform ignore. */
export function ignoredBy(step: Step): string[] {
  const names = step.op === 'set' && step.path.at(-1) === 'ignore_changes' ? [step.value].flat() : [];
  return names.flatMap((name) => (typeof name === 'object' && 'expression' in name ? name.expression : []));
}

export const makesCreateFirst = (step: Step): boolean =>
  step.op === 'set' && step.path.at(-1) === 'create_before_destroy';
