import type { Owner, StateInfo } from './declaration.ts';

/** A value in a configuration. Text is always quoted; only an `expression` is code. */
export type Hcl = string | number | boolean | { expression: string } | Hcl[];
export type Body = Record<string, Hcl | undefined>;

/** A change to a configuration or a state. Without an address, the sources did not say which resource it is. */
export type Edit =
  | { op: 'import'; address: string; id: string }
  | { op: 'move'; address: string; to: string }
  | { op: 'forget'; address: string; state: StateInfo }
  | { op: 'declare'; address: string; body: Body }
  | { op: 'set'; address?: string; path: string[]; value: Hcl }
  | { op: 'remove'; address?: string; path: string[] }
  | { op: 'add-block'; address?: string; name: string; body: Body };

export interface Command {
  op: 'run';
  /** `terraform` stands for OpenTofu too, and `ec2` for the AWS CLI's `aws ec2` in the finding's region. */
  program: 'terraform' | 'ec2' | 'tfmedic';
  words: string[];
}

export type Step = Edit | Command | { op: 'note'; text: string };

/** One way to mend a problem. Several are alternatives. */
export interface Fix {
  title: string;
  steps: Step[];
  risks: string[];
}

/** Text is a note, and what is false is left out. */
export type Part = Step | string | { risk: string } | false | undefined;

export function fix(title: string, ...nested: (Part | Part[])[]): Fix {
  const parts = nested.flat().map((part) => (typeof part === 'string' ? { op: 'note' as const, text: part } : part));
  return {
    title,
    steps: parts.flatMap((part) => (part && 'op' in part ? part : [])),
    risks: parts.flatMap((part) => (part && 'risk' in part ? part.risk : [])),
  };
}

export const run = (program: Command['program'], ...words: string[]): Command => ({ op: 'run', program, words });

export const forget = ({ address, state }: Owner): Edit => ({ op: 'forget', address, state });

export function set(address: string | undefined, path: string, value: Hcl): Edit {
  return { op: 'set', address, path: path.split('.'), value };
}

export function ignoreChanges(address: string | undefined, ...attributes: string[]): Edit {
  const names = attributes.map((expression) => ({ expression }));
  return set(address, 'lifecycle.ignore_changes', names);
}

/** One fix that takes these in turn. */
export function inTurn(...parts: (Fix | false)[]): Fix {
  const [first, ...later] = parts.filter((part) => part !== false);
  const risks = parts.flatMap((part) => (part ? part.risks : []));
  return { ...fix(first?.title ?? '', first?.steps, ...later.map(({ title, steps }) => [title, ...steps])), risks };
}
