import { countBy } from 'es-toolkit';
import { isResourceId } from '../model/call.ts';
import { describeScope } from '../model/coverage.ts';
import { type Finding, type Resource, severities } from '../model/finding.ts';
import type { Position } from '../model/source.ts';
import { firstFew } from '../model/words.ts';
import type { Report } from './report.ts';

export const marks = { critical: '🔴', high: '🟠', medium: '🟡', low: '🔵', info: '⚪' };

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function describeResource({ id, name }: Resource): string {
  return name && name !== id ? `${id} (${name})` : id;
}

/** Such as `1 critical, 2 high`. */
export function tally(findings: Finding[]): string {
  const counts = countBy(findings, ({ severity }) => severity);
  return severities.flatMap((severity) => (counts[severity] ? `${counts[severity]} ${severity}` : [])).join(', ');
}

/** A report in one line. It never calls clean what was not looked at. */
export function headline({ findings, notChecked, coverage, pending = [], suppressed = [] }: Report): string {
  const partly = coverage?.resources === 0 ? 'Nothing could be checked.' : 'No findings in what could be checked.';
  const nothing = notChecked.length > 0 ? partly : 'No findings.';
  return [
    findings.length > 0 ? `${counted(findings.length, 'finding')}: ${tally(findings)}.` : nothing,
    ...(pending.length > 0 ? [`${pending.length} too early to tell.`] : []),
    ...(suppressed.length > 0 ? [`${suppressed.length} suppressed.`] : []),
    ...(notChecked.length > 0 ? [`${notChecked.length} not checked.`] : []),
  ].join(' ');
}

const mostNamed = 5;

/** What a report rests on, in one sentence. */
export function describeCoverage({ command, coverage }: Report): string {
  if (!coverage) return command === 'findings' ? 'The guard has stored these. Nothing was judged now.' : '';
  const { resources, scopes, plan, states, source } = coverage;
  const places = scopes.map((scope) => {
    const name = scope.account || scope.region ? describeScope(scope) : 'an unnamed account and region';
    return scope.accountRead ? name : `${name} (not read)`;
  });
  const read = `${counted(states.length, plan ? 'other state' : 'state')} (${firstFew(states, mostNamed)})`;
  const against = [plan && "the plan's own state", states.length > 0 && read].filter(Boolean).join(', ') || 'no state';
  const where = places.length > 0 ? ` in ${firstFew(places, mostNamed)}` : '';
  return `Judged ${counted(resources, 'resource')}${where}, against ${against} and ${source ? `the source (${source})` : 'no source'}.`;
}

export interface Aside {
  title: string;
  items: { what: string; reason: string }[];
}

/** What a report holds beside its findings. */
export function asidesOf({ notChecked, coverage, pending = [], suppressed = [] }: Report): Aside[] {
  const brief = ({ cause, resource, summary }: Finding): Aside['items'][number] => ({
    what: `${cause} on ${describeResource(resource)}`,
    reason: summary,
  });
  return [
    { title: 'Too early to tell: the apply may still put it right', items: pending.map(brief) },
    { title: 'Suppressed', items: suppressed.map(brief) },
    {
      title: 'States left out',
      items: coverage?.statesLeftOut.map(({ name, reason }) => ({ what: name, reason })) ?? [],
    },
    { title: 'Not checked', items: notChecked },
  ].filter(({ items }) => items.length > 0);
}

const describePosition = ({ file, line }: Position): string => `${file}:${line}`;

/** Every address, once for each state that is known to hold it. `at` is its file and line. */
export function placesOf({
  addresses,
  owners,
  places = [],
}: Finding): { address: string; state?: string; at?: string }[] {
  const owned = new Set(owners.map(({ address }) => address));
  const positions = new Map(
    places.map(({ address, installed, ...place }) => [
      address,
      `${describePosition(place)}${installed ? ` (installed: ${describePosition(installed)})` : ''}`,
    ]),
  );
  const all = [...owners, ...addresses.filter((address) => !owned.has(address)).map((address) => ({ address }))];
  return all.map((place) => ({ ...place, at: positions.get(place.address) }));
}

/** `2026-12-01 09:00:21Z` for a call's time; a source such as `now` is left as it is. */
export function describeWhen(when: string): string {
  return when.replace(/^(\d{4}-\d\d-\d\d)T/, '$1 ');
}

const pages: Record<string, string> = {
  sg: 'SecurityGroup:groupId',
  vpn: 'VpnConnectionDetails:VpnConnectionId',
  cgw: 'CustomerGatewayDetails:CustomerGatewayId',
  rtb: 'RouteTableDetails:RouteTableId',
  subnet: 'SubnetDetails:subnetId',
  acl: 'NetworkAclDetails:networkAclId',
};

function hostOf(region: string): string {
  if (region.startsWith('cn-')) return 'console.amazonaws.cn';
  return region.startsWith('us-gov-') ? 'console.amazonaws-us-gov.com' : 'console.aws.amazon.com';
}

/** Made only from an id and a region of the right shape, so it is safe in any markup. */
export function consoleLink({ resource: { id }, region = '' }: Finding): string | undefined {
  if (!isResourceId(id) || !/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) return undefined;
  return `https://${hostOf(region)}/vpcconsole/home?region=${region}#${pages[id.slice(0, id.indexOf('-'))]}=${id}`;
}
