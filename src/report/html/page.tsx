import { createHash } from 'node:crypto';
import { countBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';
import type { Scope } from '../../model/call.ts';
import { type Finding, severities } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import { printableText } from '../printable.ts';
import type { Report } from '../report.ts';
import { type Aside, asidesOf, counted, describeCoverage, headline } from '../wording.ts';
import { Panel, Prose } from './parts.tsx';
import { type Context, ResourceCard } from './resource.tsx';
import { script } from './script.ts';
import { style } from './style.ts';

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}; base-uri 'none'; form-action 'none'`;

const keyOf = ({ account, region }: Scope, id: string): string => `${account} ${region} ${id}`;

function contextsOf({ evidence: all }: Report): Map<string, Context> {
  return new Map(
    all.flatMap((evidence) =>
      [...indexBy(evidence.subjects, ({ id }) => [id])].map(
        ([id, subjects]) => [keyOf(evidence, id), { subjects, evidence }] as const,
      ),
    ),
  );
}

/** The summary's counts are also the filter by severity. */
function Filters({ findings }: { findings: Finding[] }): VNode {
  const bySeverity = countBy(findings, ({ severity }) => severity);
  const byCause = Object.entries(countBy(findings, ({ cause }) => cause));
  return (
    <form aria-label="Filters" autocomplete="off">
      <fieldset aria-label="Severities to show">
        {severities.map((severity) => (
          <label class={`tile ${severity}`}>
            <input type="checkbox" name={severity} checked={!!bySeverity[severity]} disabled={!bySeverity[severity]} />
            <b>{bySeverity[severity] ?? 0}</b> {severity}
          </label>
        ))}
      </fieldset>
      <input type="search" name="words" aria-label="Search" placeholder="Search by id, address, tag or caller" />
      <select name="cause" aria-label="Cause">
        <option value="">All causes</option>
        {byCause.map(([cause, count]) => (
          <option value={cause}>{`${cause} (${count})`}</option>
        ))}
      </select>
      <output name="shown">{counted(findings.length, 'finding')}</output>
    </form>
  );
}

function AsideCard({ title, items }: Aside): VNode {
  return (
    <section class="aside">
      <Panel title={title} hint={String(items.length)}>
        <ul>
          {items.map(({ what, reason }) => (
            <li>
              <code>{what}</code>: <Prose text={reason} />
            </li>
          ))}
        </ul>
      </Panel>
    </section>
  );
}

function Page({ report }: { report: Report }): VNode {
  const { command, findings } = report;
  const contexts = contextsOf(report);
  const byResource = indexBy(findings, (finding) => [keyOf(finding, finding.resource.id)]);
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`tfmedic ${command}: ${headline(report)}`}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <header>
          <p class="brand">
            tfmedic <span class="quiet">{command}</span>
          </p>
          <h1>{headline(report)}</h1>
          <p class="coverage quiet">{describeCoverage(report)}</p>
        </header>
        <main>
          {findings.length > 0 && <Filters findings={findings} />}
          {[...byResource].map(([key, findings]) => (
            <ResourceCard findings={findings} context={contexts.get(key)} />
          ))}
          {asidesOf(report).map(AsideCard)}
        </main>
        {findings.length > 0 && <script dangerouslySetInnerHTML={{ __html: script }} />}
      </body>
    </html>
  );
}

/** One page that loads nothing. It holds only the resources that have findings. */
export function asHtml(report: Report): string {
  return `<!doctype html>\n${printableText(render(<Page report={report} />))}\n`;
}
