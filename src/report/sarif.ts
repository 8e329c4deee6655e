import { relative, sep } from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { Location, Log, ReportingDescriptor, Result } from 'sarif';
import { version } from '../../package.json';
import type { Finding, Severity } from '../model/finding.ts';
import type { Position } from '../model/source.ts';
import { printable } from './printable.ts';
import { jsonText, type Report } from './report.ts';
import { describeResource } from './wording.ts';

const levels: Record<Severity, Result.level> = {
  critical: 'error',
  high: 'error',
  medium: 'warning',
  low: 'note',
  info: 'note',
};

/** In a SARIF message, braces are placeholders and `[text](target)` is a link. */
function message(...lines: string[]): { text: string } {
  return { text: lines.map(printable).join('\n').replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

function physical({ file, line }: Position): Location['physicalLocation'] {
  const uri = relative('.', file).split(sep).map(encodeURIComponent).join('/');
  return { artifactLocation: { uri }, region: { startLine: line } };
}

const logical = (name: string): Location => ({ logicalLocations: [{ fullyQualifiedName: name, kind: 'resource' }] });

/** Those with a file come first. Code scanning drops a result without one, so the root module stands in. */
function locationsOf({ addresses, resource, places = [] }: Finding, top?: Position): Location[] {
  if (!top) return (addresses.length > 0 ? addresses : [resource.id]).map(logical);
  const found = places.length > 0 ? places : [{ address: resource.id, ...top }];
  return found.map((place) => ({ ...logical(place.address), physicalLocation: physical(place) }));
}

function resultOf(finding: Finding, top?: Position): Result {
  const { id, cause, severity, confidence, resource, account, region, addresses, summary, why, doubts, fix } = finding;
  const locations = locationsOf(finding, top);
  return {
    ruleId: cause,
    level: levels[severity],
    message: message(
      `${describeResource(resource)}: ${summary}`,
      `Why: ${why}`,
      ...doubts.map((doubt) => `Doubt: ${doubt}`),
      ...fix.map(({ text }) => `Fix: ${text}`),
    ),
    locations: locations.slice(0, 1),
    relatedLocations: locations.slice(1).map((location, index) => ({ id: index + 1, ...location })),
    // GitHub reads only the first.
    partialFingerprints: { primaryLocationLineHash: `${id}:1`, 'tfmedicFinding/v1': id },
    properties: { severity, confidence, resource: resource.id, account, region, addresses, fix },
  };
}

function ruleOf({ cause }: Finding): ReportingDescriptor {
  return {
    id: cause,
    shortDescription: { text: cause },
    help: { text: `Run \`tfmedic explain ${cause}\` for this cause's signs and fixes.` },
  };
}

export function asSarif({ findings, notChecked, coverage }: Report, top?: Position): string {
  const toolExecutionNotifications = notChecked.map(({ what, reason, fails }) => ({
    level: fails ? ('error' as const) : ('warning' as const),
    message: message(`Not checked: ${what}: ${reason}`),
  }));
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'tfmedic', version, rules: uniqBy(findings, ({ cause }) => cause).map(ruleOf) } },
        invocations: [{ executionSuccessful: !notChecked.some(({ fails }) => fails), toolExecutionNotifications }],
        results: findings.map((finding) => resultOf(finding, top)),
        properties: { coverage },
      },
    ],
  };
  return jsonText(log);
}
