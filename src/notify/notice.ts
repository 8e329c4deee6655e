import type { Finding } from '../model/finding.ts';

export type Resolution = 'gone' | 'deleted' | 'expired';

export interface FindingNotice {
  /** `repeated` never makes a new message: it updates the first one, where a channel can. */
  kind: 'opened' | 'repeated' | 'resolved';
  finding: Finding;
  /** How often the problem has been seen. */
  count: number;
  /** Why it is resolved; `gone` where absent. `expired` is not fixed: there is no evidence left to judge it by. */
  reason?: Resolution;
}

/** One message in place of a storm of them. */
export interface DigestNotice {
  kind: 'digest';
  opened: Finding[];
  resolved: Finding[];
}

export interface RepairNotice {
  kind: 'repair';
  /** `proposed` waits for approval. `stopped` began and could not go on. */
  outcome: 'done' | 'refused' | 'undone' | 'dry-run' | 'proposed' | 'stopped' | 'rolled-back';
  finding: Finding;
  /** The journal's id, which `tfmedic undo` takes. */
  repair?: string;
  /** What was done, or why not. */
  text: string;
  /** What could go wrong with these steps. */
  risks: string[];
  /** The calls that were made, or would be. */
  steps: string[];
}

export type Notice = FindingNotice | DigestNotice | RepairNotice | { kind: 'test' };

export function findingsOf(notice: Notice): Finding[] {
  if (notice.kind === 'test') return [];
  return notice.kind === 'digest' ? [...notice.opened, ...notice.resolved] : [notice.finding];
}
