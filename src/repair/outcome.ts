import type { Finding, FixStep } from '../model/finding.ts';
import type { RepairNotice } from '../notify/notice.ts';
import type { Repair } from './journal.ts';
import { commandsOf } from './requests.ts';

export interface Outcome {
  /**
   * `paused` goes on by itself, or when the command is run again. `waiting` is for the next apply. `needless` says why
   * a finding has nothing left to repair.
   */
  outcome: RepairNotice['outcome'] | 'paused' | 'waiting' | 'needless';
  kind: Repair['kind'];
  resource: string;
  finding?: Finding;
  repair?: string;
  text: string;
  risks: string[];
  steps: string[];
  /** With a refusal: what to do in Terraform instead. */
  instead?: FixStep[];
}

const outcomes: Record<Repair['status'], Outcome['outcome']> = {
  running: 'paused',
  finishing: 'paused',
  'rolling-back': 'paused',
  undoing: 'paused',
  waiting: 'done',
  finished: 'done',
  'rolled-back': 'rolled-back',
  undone: 'undone',
  stopped: 'stopped',
};

/** What the journal says of a repair's last phase. */
export function outcomeOf(repair: Repair): Outcome {
  const { id, kind, resource, region, finding, status, text, risks = [], steps, phaseStart, sent } = repair;
  const made = commandsOf(resource.id, steps.slice(phaseStart, sent), region);
  return { outcome: outcomes[status], kind, resource: resource.id, finding, repair: id, text, risks, steps: made };
}

/** Word of a repair that takes no step. One that has never taken any has no id yet. */
export function wordOf(repair: Repair, outcome: Outcome['outcome'], text: string): Outcome {
  return { ...outcomeOf(repair), repair: repair.sent > 0 ? repair.id : undefined, outcome, text, risks: [], steps: [] };
}

export function adviceOf(instead: FixStep[]): string[] {
  return instead.flatMap(({ text, code }) => ['', text, ...(code ? [code.text] : [])]);
}

export function flagsFor({ risks }: Pick<Outcome, 'risks'>): string {
  return risks.length > 0 ? '--yes --accept-risk' : '--yes';
}
