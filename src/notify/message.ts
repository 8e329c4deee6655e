import { bySeverity, type Finding, published, type Severity } from '../model/finding.ts';
import { clip } from '../report/printable.ts';
import { consoleLink, counted, describeResource, tally } from '../report/wording.ts';
import { abridge, longestText } from './abridge.ts';
import {
  type DigestList,
  digestLists,
  type FindingNotice,
  findingsOf,
  type Notice,
  type RepairNotice,
} from './notice.ts';

type Brief = Pick<Finding, 'id' | 'cause' | 'severity' | 'account' | 'region' | 'summary'> & { resource: string };

/** A notice as every channel tells it. Programs get it as JSON. */
export interface Message extends Pick<FindingNotice, 'reason' | 'replacedBy' | 'change' | 'missed'> {
  version: 1;
  kind: Notice['kind'];
  title: string;
  accountName?: string;
  /** In a digest, the worst. */
  severity?: Severity;
  /** Of the finding's latest call. */
  eventId?: string;
  requestId?: string;
  count?: number;
  /** Where the kind is `test` and there is a finding: the kind that a real one would have. */
  tests?: Notice['kind'];
  consoleLink?: string;
  finding?: Finding;
  repair?: { id?: string; outcome: RepairNotice['outcome']; text: string; risks: string[]; steps: string[] };
  /** The lists are worst first, and may be shorter than the totals. */
  digest?: Record<DigestList, Brief[]> & { total: number };
  /** Lists or long texts were cut to fit the channel. */
  abridged?: true;
}

const repairTitles: Record<RepairNotice['outcome'], string> = {
  done: 'Repaired',
  refused: 'Repair refused',
  undone: 'Repair undone',
  'dry-run': 'Repair dry run',
  proposed: 'Repair needs approval',
  stopped: 'Repair stopped',
  'rolled-back': 'Repair rolled back',
};

const endings = { gone: 'Resolved', deleted: 'Resolved', expired: 'Closed unverified', replaced: 'Replaced' };

function statusOf(notice: FindingNotice | RepairNotice): string {
  if (notice.kind === 'repair') return repairTitles[notice.outcome];
  const { kind, finding, reason = 'gone' } = notice;
  if (kind === 'resolved') return endings[reason];
  const severity = finding.severity.toUpperCase();
  return kind === 'worsened' || kind === 'eased' ? `${severity}, ${kind}` : severity;
}

function titleOf(notice: Notice): string {
  if (notice.kind === 'test') return 'Test message: alerts from tfmedic arrive here';
  if (notice.kind === 'digest') {
    const { opened = [], changed = [], resolved = [], closed = [] } = notice;
    const news = [
      opened.length > 0 && `${counted(opened.length, 'new finding')} (${tally(opened)})`,
      changed.length > 0 && `${counted(changed.length, 'finding')} changed (${tally(changed)})`,
      resolved.length > 0 && `${counted(resolved.length, 'finding')} resolved`,
      closed.length > 0 && `${counted(closed.length, 'finding')} replaced or closed unverified`,
    ];
    return news.filter(Boolean).join(', ');
  }
  const { cause, resource, isTest } = notice.finding;
  return `${isTest ? 'Self-test, nothing to do: ' : ''}${statusOf(notice)}: ${cause} on ${describeResource(resource)}`;
}

function briefs(findings: Finding[], most: number): Brief[] {
  return findings
    .toSorted(bySeverity)
    .slice(0, most)
    .map(({ id, cause, severity, account, region, resource, summary }) => ({
      id,
      cause,
      severity,
      account,
      region,
      resource: clip(describeResource(resource), 200),
      summary: clip(summary, 300),
    }));
}

function detailsOf(notice: Notice, most: number): Partial<Message> {
  if (notice.kind === 'test') return {};
  if (notice.kind === 'digest') {
    const lists = Object.fromEntries(digestLists.map((list) => [list, briefs(notice[list] ?? [], most)]));
    return { digest: { ...(lists as Record<DigestList, Brief[]>), total: findingsOf(notice).length } };
  }
  const { finding } = notice;
  const { id: eventId, requestId } = finding.events.findLast(({ error }) => error) ?? finding.events.at(-1) ?? {};
  const about = {
    eventId,
    requestId,
    consoleLink: consoleLink(finding),
    finding: Number.isFinite(most) ? abridge(finding, most) : published(finding),
  };
  if (notice.kind !== 'repair') {
    const { count, reason, replacedBy, missed, change } = notice;
    const some = (entries: string[]): string[] => entries.slice(0, most).map((entry) => clip(entry, longestText(most)));
    const cut = change && { ...change, worse: some(change.worse), better: some(change.better) };
    return { count, reason, replacedBy, missed, change: cut, ...about };
  }
  const { repair: id, outcome, text, risks, steps } = notice;
  const rest = steps.length > most ? [`and ${counted(steps.length - most, 'more step')}`] : [];
  const shown = [...steps.slice(0, most).map((step) => clip(step, longestText(most))), ...rest];
  return { repair: { id, outcome, text: clip(text, longestText(most)), risks, steps: shown }, ...about };
}

export function messageOf(notice: Notice, accountName: string | undefined, most: number): Message {
  return {
    version: 1,
    // What acts on findings must not act on a test.
    ...(findingsOf(notice).some(({ isTest }) => isTest) ? { kind: 'test', tests: notice.kind } : { kind: notice.kind }),
    title: clip(titleOf(notice), 250),
    accountName,
    severity: findingsOf(notice).toSorted(bySeverity)[0]?.severity,
    ...detailsOf(notice, most),
    ...(Number.isFinite(most) && { abridged: true }),
  };
}
