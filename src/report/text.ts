import { styleText } from 'node:util';
import type { Fact, Finding, FixStep, Severity } from '../model/finding.ts';
import { printable, printableText } from './printable.ts';
import type { Report } from './report.ts';
import { asidesOf, describeCoverage, describeResource, headline, placesOf } from './wording.ts';

type Style = Parameters<typeof styleText>[0];

interface Look {
  width: number;
  colour: boolean;
}

const plainLook: Look = { width: 110, colour: false };

const colours: Record<Severity, Style> = {
  critical: ['bold', 'magenta'],
  high: ['bold', 'red'],
  medium: ['bold', 'yellow'],
  low: ['bold', 'blue'],
  info: 'bold',
};
const margin = ' '.repeat(9);
const narrowest = 30;

function paint(style: Style, text: string, { colour }: Look): string {
  return colour ? styleText(style, text, { validateStream: false }) : text;
}

/** Breaks only between words, so that an id stays whole, and never before `::`, which starts a command in a CI log. */
function wrap(text: string, width: number): string[] {
  const line = `\\S.{0,${Math.max(width, narrowest) - 1}}(?= (?! *::)|$)|\\S[^ ]*(?: +::[^ ]*)*`;
  return printable(text).match(new RegExp(line, 'g')) ?? [];
}

/** Wrapped under its own first line. */
function hang(prefix: string, text: string, width: number): string[] {
  const indent = ' '.repeat(prefix.length);
  return wrap(text, width - prefix.length).map((line, index) => (index === 0 ? prefix : indent) + line);
}

/** The date and the caller stand above their calls, and again only when one of them changes. */
function factLines(facts: Fact[], width: number, look: Look): string[] {
  const rows = facts.map(({ when, who, text }) => {
    const [, date, time = when] = /^(\d{4}-\d\d-\d\d)T(.{8})/.exec(when) ?? [];
    const heading = date && printable(`${date} UTC${who ? `, by ${who}` : ''}`);
    return { heading, time: printable(time), text: who && !date ? `${who}: ${text}` : text };
  });
  const timeWidth = rows.reduce((widest, { time }) => Math.max(widest, time.length), 0);
  return rows.flatMap(({ heading, time, text }, index) => [
    ...(heading && heading !== rows[index - 1]?.heading ? [paint('dim', `${heading}:`, look)] : []),
    ...hang(`${time.padEnd(timeWidth)}  `, text, width),
  ]);
}

/** Code is never wrapped, and has nothing but spaces before it, so it works as pasted. */
function fixLines(steps: FixStep[], width: number, look: Look): string[] {
  const indented = (line: string): string => line && `  ${paint('cyan', line, look)}`;
  return steps.flatMap(({ text, code }) => [
    ...hang(steps.length > 1 ? '- ' : '', text, width),
    ...(code ? ['', ...printableText(code.text).split('\n').map(indented), ''] : []),
  ]);
}

function section(label: string, lines: string[], look: Look): string[] {
  const first = `  ${paint('bold', label.padEnd(margin.length - 2), look)}`;
  return lines.map((line, index) => (index === 0 ? first + line : line && margin + line));
}

function findingAsText(finding: Finding, look: Look): string {
  const { id, cause, severity, confidence, resource, account, region } = finding;
  const width = look.width - margin.length;
  const facts = [describeResource(resource), account, region, confidence].flatMap((fact) => fact ?? []);
  const places = placesOf(finding).map(({ address, state, at }) =>
    printable([address, state && `in ${state}`, at && `at ${at}`].filter(Boolean).join('  ')),
  );
  const doubts = finding.doubts.flatMap((doubt) => wrap(doubt, width));
  const title = [paint(colours[severity], severity.toUpperCase(), look), paint('bold', cause, look)];
  return [
    [...title, ...facts.map(printable)].join('  '),
    ...wrap(finding.summary, look.width),
    '',
    ...section('Where', places, look),
    ...section('Why', wrap(finding.why, width), look),
    ...section('Seen', factLines(finding.evidence, width, look), look),
    ...section('Doubt', doubts, look),
    ...section('Fix', fixLines(finding.fix, width, look), look),
    ...section('More', [paint('dim', `tfmedic explain ${cause}  # finding ${id}`, look)], look),
  ].join('\n');
}

/** Colour and the window's width are for a terminal only. `hasColors` honours NO_COLOR. */
function lookOf(terminal?: Partial<NodeJS.WriteStream>): Look {
  if (!terminal?.isTTY) return plainLook;
  return { width: Math.min(terminal.columns || 80, plainLook.width), colour: terminal.hasColors?.() ?? false };
}

export function asText(report: Report, terminal?: Partial<NodeJS.WriteStream>): string {
  const look = lookOf(terminal);
  const asides = asidesOf(report).map(({ title, items }) =>
    [
      paint('bold', title, look),
      ...items.flatMap(({ what, reason }) => hang('  - ', `${what}: ${reason}`, look.width)),
    ].join('\n'),
  );
  const findings = report.findings.map((finding) => findingAsText(finding, look));
  const closing = [...wrap(describeCoverage(report), look.width), paint('bold', headline(report), look)].join('\n');
  return `${[...findings, ...asides, closing].join('\n\n')}\n`;
}
