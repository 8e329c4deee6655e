import type { Action } from './call.ts';
import type { Direction, Rule } from './rule.ts';

/** What the user has to go on: an id, or one of Terraform's errors. */
export interface Clue {
  requestId?: string;
  resources: string[];
  address?: string;
  /** The error on one line. It may quote a key, so it is compared and never shown. */
  text?: string;
  /** Where its call may have been: on its own resources or, if it names none, on any that the run mentions. */
  suspects?: string[];
}

/** The call that one of Terraform's errors tells of. */
export interface Failure extends Clue {
  action: Action;
  code: string;
  message: string;
  direction?: Direction;
  /** The one rule that the message of a duplicate names, which says neither its group nor its direction. */
  ruleIn(group: string, direction: Direction): Rule | undefined;
}

/** One create, update or destroy of an apply. Its places in the output tell the order. */
export interface Operation {
  address: string;
  verb: 'create' | 'modify' | 'destroy';
  /** What it changes or destroys. */
  id?: string;
  startsAt: number;
  /** Absent where it was never reported complete. */
  endsAt?: number;
}
