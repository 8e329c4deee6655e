import type { Evidence, Subject } from '../evidence/evidence.ts';
import type { Action, Call } from '../model/call.ts';
import type { Owner } from '../model/declaration.ts';
import type { Confidence, Fact, FixStep, Remedy, Resource, Severity } from '../model/finding.ts';
import type { Plan } from '../model/plan.ts';
import type { Rule } from '../model/rule.ts';

/** One sighting of a cause. All those of one cause on one resource become one finding. */
export interface Problem {
  on: Subject | Resource;
  /** What the finding's id comes from, where that is not the resource's id. */
  identity?: string;
  severity: Severity;
  confidence: Confidence;
  summary: string;
  why: string;
  /** The calls that it explains. They join the evidence, and decide whether another cause gives way. */
  calls?: Call[];
  /** Calls that are only evidence, such as the one that made a rule. */
  background?: Call[];
  facts?: Fact[];
  fix: FixStep[];
  doubts?: string[];
  /** The addresses on `calls` are added by themselves. */
  owners?: Owner[];
  rules?: Rule[];
  remedy?: Remedy;
  /** It has been mended since. It makes no finding, and still explains its calls. */
  cleared?: boolean;
  /** Until this time it may still clear by itself, so it is held back. */
  settlesAt?: number;
  /** Resources whose earlier calls would tell more. They are looked up, and the causes are asked again. */
  wantsHistoryOf?: string[];
}

/** Pure functions from evidence to problems: no I/O, and no clock. */
export interface Cause {
  name: string;
  /** The calls that it reads. The EventBridge pattern is derived from these. */
  watches: Action[];
  /**
   * Causes that are nearer the root. A problem is dropped when they explain all its calls or, where it has no calls,
   * all its rules or else its resource.
   */
  givesWayTo?: string[] | 'any';
  /** It is the harm that a failure does, so it explains no failure, and is reported beside the cause of one. */
  isConsequence?: boolean;
  inCalls?(evidence: Evidence): Problem[];
  inPlan?(evidence: Evidence & { plan: Plan }): Problem[];
  inAudit?(evidence: Evidence): Problem[];
}
