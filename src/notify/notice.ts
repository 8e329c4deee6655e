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
interface DigestNotice {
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

/** A plain sender. Sending once only, and trying again later, are up to the caller. */
export interface Channel {
  /** Unique and stable, and free of secrets: fit for a key in the store or a log line. */
  name: string;
  /** People read it, so a storm should reach it as a digest. A program wants every notice. */
  digests: boolean;
  accepts(notice: Notice): boolean;
  /** `thread` is what an earlier send for the same finding returned. Throws when the notice did not arrive. */
  send(notice: Notice, thread?: string): Promise<string | undefined>;
}

/** Any other error from a channel may pass. */
export class DeliveryError extends Error {
  override name = 'DeliveryError';
  /** Sending it again cannot help until someone mends the set-up. */
  readonly permanent: boolean;
  readonly retryAfterSeconds?: number;

  constructor(message: string, { permanent, retryAfterSeconds }: { permanent: boolean; retryAfterSeconds?: number }) {
    super(message);
    this.permanent = permanent;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}
