import { uniq } from 'es-toolkit';
import type { Ending, Finding } from '../model/finding.ts';
import { describeWhen, placesOf } from '../report/wording.ts';
import type { Message } from './message.ts';
import { digestLists } from './notice.ts';

/** A message for people, before any markup. All of its text may come from users. */
export interface Outline {
  title: string;
  lead?: string;
  fields: [label: string, value: string][];
  parts: Part[];
  link?: string;
  footer?: string;
}

export interface Part {
  label?: string;
  lines: string[];
  code?: string;
}

function findingParts({ why, evidence, doubts, fix }: Finding): Part[] {
  const seen = evidence.map(({ when, who, text }) => `${describeWhen(when)}${who ? `, ${who}` : ''}: ${text}`);
  return [
    { label: 'Why', lines: [why] },
    { label: 'Seen', lines: seen },
    { label: 'Doubt', lines: doubts },
    ...fix.map(({ text, code }, index) => ({
      label: index === 0 ? 'Fix' : undefined,
      lines: [text],
      code: code?.text,
    })),
  ];
}

function digestParts({ opened, changed, resolved, closed, total }: NonNullable<Message['digest']>): Part[] {
  const line = ({ severity, cause, resource, region }: (typeof opened)[number]): string =>
    `${severity.toUpperCase()} ${cause} on ${resource}${region ? ` in ${region}` : ''}`;
  const unlisted = total - [opened, changed, resolved, closed].flat().length;
  return [
    { label: 'New', lines: opened.map(line) },
    { label: 'Changed', lines: changed.map(line) },
    { label: 'Resolved', lines: resolved.map(line) },
    { label: 'Replaced, or closed unverified', lines: closed.map(line) },
    { lines: unlisted > 0 ? [`And ${unlisted} more.`] : [] },
  ];
}

const resolutions: Record<Ending['reason'], string> = {
  gone: 'The problem is gone.',
  deleted: 'The resource no longer exists.',
  expired:
    'The calls or the state that showed it can no longer be read, and the problem may still be there. `tfmedic audit` checks the account.',
  replaced: 'The problem is still there, and has another cause.',
};

function changeParts({ change, severity }: Message): Part[] {
  const named = (entries: string[] = []): string[] => entries.map((entry) => entry || 'the resource itself');
  const moved = change?.was && change.was !== severity ? [`From ${change.was} to ${severity}`] : [];
  return [
    { label: 'Severity', lines: moved },
    { label: 'New or worse', lines: named(change?.worse) },
    { label: 'No longer seen, or milder', lines: named(change?.better) },
  ];
}

function body(message: Message): Pick<Outline, 'lead' | 'parts' | 'footer'> {
  const { kind, tests = kind, reason = 'gone', replacedBy, missed, finding, repair, digest, abridged } = message;
  if (digest) return { parts: digestParts(digest), footer: 'For causes and fixes: tfmedic findings' };
  if (!finding) return { lead: 'Nothing is wrong, and there is nothing to do.', parts: [] };
  const footer = `Finding ${finding.id}. ${abridged ? 'In full: tfmedic findings' : `More: tfmedic explain ${finding.cause}`}`;
  const problem = { label: 'Problem', lines: [finding.summary] };
  if (tests === 'resolved') {
    const lead = [
      missed && 'This could not be announced here while it was open.',
      resolutions[reason],
      replacedBy && `See finding ${replacedBy.id}, ${replacedBy.cause}.`,
    ];
    return {
      lead: lead.filter(Boolean).join(' '),
      parts: [problem, ...(reason === 'expired' ? findingParts(finding) : [])],
      footer,
    };
  }
  if (kind === 'test')
    return { lead: '`tfmedic doctor --self-test` caused this on a scratch group.', parts: [problem], footer };
  if (!repair) return { lead: finding.summary, parts: [...changeParts(message), ...findingParts(finding)], footer };
  const undo = repair.outcome === 'done' && repair.id ? [`tfmedic undo ${repair.id} --yes`] : [];
  const parts = [
    problem,
    { label: 'Risks', lines: repair.risks },
    { label: 'Steps', lines: repair.steps },
    { label: 'To reverse it', lines: undo },
  ];
  return { lead: repair.text, parts, footer };
}

function fieldsOf({ finding, digest, accountName, requestId, eventId, count = 1 }: Message): Outline['fields'] {
  const about = finding ? [finding] : digestLists.flatMap((list) => digest?.[list] ?? []);
  const account = uniq(about.flatMap(({ account }) => account ?? [])).join(', ');
  const places = finding ? placesOf(finding) : [];
  const fields = {
    Account: accountName && account ? `${accountName} (${account})` : (accountName ?? account),
    Region: finding?.region,
    Address: places.map(({ address, state }) => (state ? `${address} in ${state}` : address)).join(', '),
    Who: uniq(finding?.events.map(({ who }) => who) ?? []).join(', '),
    Confidence: finding?.confidence,
    Count: count > 1 ? `seen ${count} times` : undefined,
    'Request id': requestId,
    'Event id': eventId,
  };
  return Object.entries(fields).flatMap(([label, value]) => (value ? [[label, value] as const] : []));
}

export function outlineOf(message: Message): Outline {
  const { lead, parts, footer } = body(message);
  const filled = parts.filter(({ lines }) => lines.some(Boolean));
  return { title: message.title, lead, fields: fieldsOf(message), parts: filled, link: message.consoleLink, footer };
}
