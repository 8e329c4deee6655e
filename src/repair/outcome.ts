import { concealed, concealerOf, concealSteps } from '../model/conceal.ts';
import type { States } from '../model/declaration.ts';
import type { Finding, FixStep } from '../model/finding.ts';
import { digest } from '../model/stand-in.ts';
import { day } from '../model/time.ts';
import type { Channel, RepairNotice } from '../notify/notice.ts';
import type { Store } from '../store/store.ts';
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

/** A stand-in's halves would give its network away, so beside a sensitive value no network is shown. */
export function withoutSensitive(outcome: Outcome, { byResource }: States): Outcome {
  const hide = concealerOf(byResource.get(outcome.resource) ?? []);
  if (!hide) return outcome;
  const conceal = (text: string): string => hide(text).replace(/\b[\da-f]*[.:][\da-f.:]+\/\d+/gi, concealed);
  const { text, risks, steps, instead, finding } = outcome;
  return {
    ...outcome,
    finding: finding && { ...finding, conceals: true },
    text: conceal(text),
    risks: risks.map(conceal),
    steps: steps.map(conceal),
    instead: instead && concealSteps(instead, conceal),
  };
}

export function adviceOf(instead: FixStep[]): string[] {
  return instead.flatMap(({ text, code }) => ['', text, ...(code ? [code.text] : [])]);
}

export function flagsFor({ risks }: Pick<Outcome, 'risks'>): string {
  return risks.length > 0 ? '--yes --accept-risk' : '--yes';
}

function noticeOf({ outcome, finding, repair, text, risks, steps, instead = [] }: Outcome): RepairNotice | undefined {
  if (!finding || outcome === 'paused' || outcome === 'waiting' || outcome === 'needless') return undefined;
  const isShown = outcome === 'proposed' || outcome === 'dry-run';
  const approval = isShown ? [`To approve: tfmedic repair --finding ${finding.id} ${flagsFor({ risks })}`] : [];
  const lines = [text, ...approval, ...adviceOf(instead)];
  return { kind: 'repair', outcome, finding, repair, text: lines.join('\n'), risks, steps };
}

async function sendOnce(notice: RepairNotice, channel: Channel, store: Store): Promise<void> {
  const { finding, repair, outcome, text, risks } = notice;
  const at = {
    partition: 'repair-notices',
    key: `${repair ?? finding.id} ${outcome} ${digest([text, ...risks].join())} ${channel.name}`,
  };
  if (!channel.accepts(notice) || (await store.get(at))) return;
  await channel.send(notice);
  await store.put(at, {}, { expiresAt: Date.now() + 7 * day });
}

/** Tells each channel each outcome once, so it is safe to repeat. Gives the errors of the channels that failed. */
export async function announce(outcomes: Outcome[], channels: Channel[], store: Store): Promise<Error[]> {
  const notices = outcomes.flatMap((outcome) => noticeOf(outcome) ?? []);
  const results = await Promise.allSettled(
    channels.map(async (channel) => {
      for (const notice of notices) await sendOnce(notice, channel, store);
    }),
  );
  return results.flatMap((result) => (result.status === 'rejected' ? result.reason : []));
}
