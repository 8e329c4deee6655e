import type { Action, ResourceKind, Scope } from './call.ts';
import type { Rule, Tags } from './rule.ts';
import type { Place } from './source.ts';

/** Worst first. */
export const severities = ['critical', 'high', 'medium', 'low', 'info'] as const;
export type Severity = (typeof severities)[number];

/** Surest first. */
export const confidences = ['certain', 'likely', 'possible'] as const;
export type Confidence = (typeof confidences)[number];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(threshold);
}

export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  severities.indexOf(a.severity) - severities.indexOf(b.severity);

export interface Fact {
  /** A call's time in ISO 8601, or the source: `now` (the account), `state`, `plan` or `output`. */
  when: string;
  who?: string;
  text: string;
}

export interface FixStep {
  text: string;
  /** Ready to paste. */
  code?: { language: 'hcl' | 'shell'; text: string };
}

/** What a repair could do, and the id of the call that it would answer. Whether it is safe is for the repair to decide. */
export type Remedy = { call: string } & (
  | { kind: 'close-leftover'; leftovers: Rule[]; replacements: Rule[] }
  | {
      kind: 'hand-over';
      /** Every live rule of the old resource, not only those that collide. */
      inTheWay: Rule[];
      requested: Rule[];
      /** The rules are left from an earlier form of the resource that fails. */
      areOwn: boolean;
      /** That earlier form, where a state still has it. */
      oldOwner?: { address: string; state: string };
      /** What someone has closed, and the request asks for again. */
      reopens?: Rule[];
    }
  | { kind: 'restore'; cut: Rule[]; requested: Rule[] }
  | { kind: 'remove-stand-ins' }
  | { kind: 're-enable'; gateway: string }
  | { kind: 'revert-tunnel'; outsideAddresses: string[] }
);

/** A recorded call that a finding explains. */
interface EventReference {
  id: string;
  requestId?: string;
  time: string;
  action: Action;
  who: string;
  error?: string;
}

export interface Resource {
  id: string;
  kind: ResourceKind | 'workload';
  name?: string;
  tags?: Tags;
}

/** One cause on one resource. Plain JSON throughout. */
export interface Finding extends Scope {
  id: string;
  cause: string;
  severity: Severity;
  confidence: Confidence;
  resource: Resource;
  addresses: string[];
  /** Each address with the state that holds it. */
  owners: { address: string; state: string }[];
  /** With the source: where it declares each address. */
  places?: (Place & { address: string })[];
  /** Values that Terraform marks sensitive are hidden in its text, and only `remedies` still has them. */
  conceals?: boolean;
  /** `tfmedic doctor --self-test` caused it. */
  isTest?: boolean;
  /** What happened, in one line. */
  summary: string;
  why: string;
  evidence: Fact[];
  fix: FixStep[];
  /** What is not known, and what would settle it. */
  doubts: string[];
  rules: Rule[];
  /** Each entry in words, and how bad it is. The text is empty for a problem of the resource as a whole. */
  entries?: { entry: string; severity: Severity }[];
  /** Oldest first. Empty for a plan or an audit. */
  events: EventReference[];
  remedies: Remedy[];
}

/** A finding as data for others. */
export const published = (finding: Finding): Finding => (finding.conceals ? { ...finding, remedies: [] } : finding);

export type FindingEntry = NonNullable<Finding['entries']>[number];

export const entriesOf = ({ entries, severity }: Finding): FindingEntry[] => entries ?? [{ entry: '', severity }];

export const worstOf = (all: Severity[]): Severity | undefined => severities.find((one) => all.includes(one));

/** The severity of each entry of a finding. */
export type Extent = Record<string, Severity>;

export function extentOf(entries: FindingEntry[]): Extent {
  const mildestFirst = severities.toReversed().flatMap((one) => entries.filter(({ severity }) => severity === one));
  return Object.fromEntries(mildestFirst.map(({ entry, severity }) => [entry, severity]));
}

/** The entries that `other` lacks, or has as less severe. */
export function beyond(extent: Extent, other: Extent): string[] {
  return Object.entries(extent).flatMap(([entry, severity]) =>
    Object.hasOwn(other, entry) && isAtLeast(other[entry] ?? 'info', severity) ? [] : entry,
  );
}

/** Why a finding is no longer open. `expired` is not fixed: what showed it can no longer be read. */
export interface Ending {
  reason: 'gone' | 'deleted' | 'expired' | 'replaced';
  /** The finding that explains the same problem better. */
  replacedBy?: Pick<Finding, 'id' | 'cause'>;
}
