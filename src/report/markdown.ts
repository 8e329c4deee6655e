import type { Fact, Finding } from '../model/finding.ts';
import { codeBlock, codeSpan, prose } from './markdown-text.ts';
import { clip } from './printable.ts';
import type { Report } from './report.ts';
import {
  type Aside,
  asidesOf,
  counted,
  describeCoverage,
  describeResource,
  describeWhen,
  headline,
  marks,
  placesOf,
} from './wording.ts';

/** GitHub takes 65,536 characters in a comment. The rest is for the closing line, and what a bot puts around it. */
const mostBytes = 62_000;
/** Kept back from the findings in full, for a line on each of the others. */
const bytesForBriefs = 10_000;
const mostAsideItems = 10;

const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');
const folded = (title: string, body: string): string => `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;

function brief({ severity, cause, resource }: Finding): string {
  return `${marks[severity]} ${severity.toUpperCase()} ${codeSpan(cause)} on ${codeSpan(describeResource(resource))}`;
}

function factLine({ when, who, text }: Fact): string {
  return `${codeSpan(describeWhen(when))} ${who ? `by ${codeSpan(who)}: ` : ''}${prose(text)}`;
}

function inFull(finding: Finding): string {
  const { id, cause, confidence, account, region, summary, why, evidence, doubts, fix } = finding;
  const places = placesOf(finding).map(
    ({ address, state, at }) =>
      `${codeSpan(address)}${state ? ` in ${codeSpan(state)}` : ''}${at ? ` at ${codeSpan(at)}` : ''}`,
  );
  const steps = fix.flatMap(({ text, code }, index) => [
    `**${fix.length > 1 ? `Fix ${index + 1}` : 'Fix'}:** ${prose(text)}`,
    code && codeBlock(code.language, code.text),
  ]);
  const details = [account, region, id].flatMap((detail) => (detail ? codeSpan(detail) : []));
  return [
    `### ${brief(finding)}`,
    `**What:** ${prose(summary)}`,
    list(places),
    why && `**Why:** ${prose(why)}`,
    ...doubts.map((doubt) => `**Doubt:** ${prose(doubt)}`),
    ...steps,
    evidence.length > 0 && folded('Evidence', list(evidence.map(factLine))),
    `<sub>${[confidence, ...details, codeSpan(`tfmedic explain ${cause}`)].join(' · ')}</sub>`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function aside({ title, items }: Aside): string {
  const shown = items.slice(0, mostAsideItems).map(({ what, reason }) => prose(clip(`${what}: ${reason}`, 300)));
  const rest = items.length > shown.length ? [`and ${items.length - shown.length} more`] : [];
  return folded(`${title} (${items.length})`, list([...shown, ...rest]));
}

/** For a pull request comment: the worst findings in full, then a line for each, as far as there is room. */
export function asMarkdown(report: Report): string {
  const opening =
    `## tfmedic ${report.command}\n\n${headline(report)}\n\n${prose(clip(describeCoverage(report), 2000))}`.trimEnd();
  const asides = asidesOf(report).map(aside);
  let room = mostBytes - Buffer.byteLength([opening, ...asides].join('\n\n'));

  function take(findings: Finding[], write: (finding: Finding) => string, reserve: number): string[] {
    const taken: string[] = [];
    for (const finding of findings) {
      const text = write(finding);
      const size = Buffer.byteLength(`${text}\n\n`);
      if (size > room - reserve) break;
      room -= size;
      taken.push(text);
    }
    return taken;
  }

  const full = take(report.findings, inFull, bytesForBriefs);
  const others = report.findings.slice(full.length);
  const briefs = take(others, (finding) => `- ${brief(finding)}`, 0);
  const unlisted = others.length > briefs.length ? [`- and ${others.length - briefs.length} more`] : [];
  const overflow = [
    `### ${counted(others.length, 'finding')} with no room here`,
    'The text and HTML reports show them in full.',
    [...briefs, ...unlisted].join('\n'),
  ];
  return `${[opening, ...full, ...(others.length > 0 ? overflow : []), ...asides].join('\n\n')}\n`;
}
