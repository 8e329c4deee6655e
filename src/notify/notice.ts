import type { Ending, Finding, Severity } from '../model/finding.ts';

export interface FindingNotice extends Partial<Ending> {
  /** `repeated` never makes a new message: it updates the first one, where a channel can. */
  kind: 'opened' | 'repeated' | 'worsened' | 'eased' | 'resolved';
  finding: Finding;
  /** How often the problem has been seen. */
  count: number;
  /** Since this channel last heard: the entries that are new or worse, those that are gone or milder, and how bad it was. */
  change?: { worse: string[]; better: string[]; was?: Severity };
  /** It is over, and this channel could not be told while it was open. */
  missed?: boolean;
}

/** One message in place of a storm of them. */
type DigestNotice = { kind: 'digest' } & { [List in DigestList]?: Finding[] };

/** Those that are `closed` were replaced, or could not be verified. */
export const digestLists = ['opened', 'changed', 'resolved', 'closed'] as const;
export type DigestList = (typeof digestLists)[number];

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
  return notice.kind === 'digest' ? digestLists.flatMap((list) => notice[list] ?? []) : [notice.finding];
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
