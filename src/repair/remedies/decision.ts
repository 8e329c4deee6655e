import { overQuota } from '../../families/rule/limits.ts';
import type { Call } from '../../model/call.ts';
import { distinctEntries } from '../../model/entry.ts';
import type { Finding, FixStep, Remedy } from '../../model/finding.ts';
import type { Rule } from '../../model/rule.ts';
import type { Look } from '../context.ts';
import type { Step } from '../step.ts';

export type RemedyOf<K extends Remedy['kind']> = Extract<Remedy, { kind: K }>;

/** All that a decision may rest on. It is made with no I/O and no clock. */
export interface Case extends Look {
  finding: Finding;
  /** The call that went wrong. */
  trigger: Call;
  repair: string;
  /** What repairs have added. Their calls need not be on record. */
  putBack: Rule[];
}

/** Steps that are taken together or not at all. */
export interface Measure {
  steps: Step[];
  /** What the steps do, and what to do next. */
  text: string;
  /** Every reason why a person has to decide. */
  risks: string[];
}

export interface Refusal {
  refusal: string;
  /** `needless`: nothing is wrong any more. `paused`: a repair that has begun can wait for it to pass. */
  outcome?: 'refused' | 'needless' | 'paused';
  /** What to do in Terraform. */
  instead?: FixStep[];
}

/** Empty where nothing is left to do. */
export type Decision = Measure[] | Refusal;

type Reason = string | false | undefined;

/** The reasons that hold. */
export const allOf = (...reasons: Reason[]): string[] => reasons.filter((reason): reason is string => !!reason);

export const firstOf = (...reasons: Reason[]): string | undefined => allOf(...reasons)[0];

export function lackOfRoom(wanted: Rule[], { subject, group, ruleQuota, live }: Look): string | undefined {
  const distinct = distinctEntries(wanted);
  const [over] = overQuota(distinct, group(subject.id).live?.rules ?? [], ruleQuota, live.prefixLists);
  return over && `It would take ${over.count} ${over.family} ${over.direction} rules, and the quota is ${ruleQuota}.`;
}

export function unreadableState({ states }: Look): string | undefined {
  const [state] = states.unreadable;
  return state && `State ${state.name} is unreadable, and may hold another owner.`;
}

export const noState = 'No state that was read holds the group, so Terraform may declare the rule by now.';
