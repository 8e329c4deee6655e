import { sortBy } from 'es-toolkit';
import { fits } from '../input/patterns.ts';
import { isResourceId } from '../model/call.ts';
import { entriesOf, type Finding, type FindingEntry, isAtLeast, worstOf } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { remembered } from '../model/remembered.ts';
import { describeRules, type Tags } from '../model/rule.ts';
import { day } from '../model/time.ts';
import { andMore } from '../model/words.ts';
import type { Config, Known, Suppression } from './config.ts';

export function hasTags({ resource }: Finding, wanted: Tags = {}): boolean {
  const tags = new Map(Object.entries(resource.tags ?? {}));
  return Object.entries(wanted).every(([name, value]) => fits(value, tags.get(name)));
}

/** An address covers what lies under it: a module's resources, or a resource's instances. */
function covers(pattern: string, address: string): boolean {
  return [pattern, `${pattern}.*`, `${pattern}[*`].some((variant) => fits(variant, address));
}

function matches({ cause, resource, address, tag }: Suppression, finding: Finding): boolean {
  return (
    (!cause || cause === finding.cause) &&
    (!resource || fits(resource, finding.resource.id) || fits(resource, finding.resource.name)) &&
    (!address || finding.addresses.some((involved) => covers(address, involved))) &&
    hasTags(finding, tag)
  );
}

/** A suppression holds to the end of its `until` day, in UTC. */
export const holdsAt = ({ until }: Suppression, now: number): boolean => now < Date.parse(until) + day;

type Quiet = Pick<Config, 'suppress' | 'baseline'>;

/** An id is unique by itself, and a name or an address only in its account and region. */
function placeOf({ resource: { id }, account, region }: Finding): string {
  return isResourceId(id) ? id : [account, region, id].filter(Boolean).join(' ');
}

const keyOf = ({ cause, resource, entry = '' }: Omit<Known, 'severity'>): string => `${cause} ${resource} ${entry}`;
const indexOf = remembered((known: Known[]) => indexBy(known, (one) => [keyOf(one)]));

/** Today's findings, entry by entry, in an order that keeps the file's diffs small. */
export function baselineOf(findings: Finding[]): Known[] {
  const known = findings.flatMap((finding) =>
    entriesOf(finding).map(({ entry, severity }) => ({
      cause: finding.cause,
      resource: placeOf(finding),
      entry: entry || undefined,
      severity,
    })),
  );
  return sortBy(known, [keyOf]);
}

/** The entries that no suppression names, and that the baseline lacks or has as less severe. */
export function newIn(finding: Finding, { suppress, baseline }: Quiet, now: number): FindingEntry[] {
  if (finding.isTest) return entriesOf(finding);
  const holding = suppress.filter((one) => holdsAt(one, now) && matches(one, finding));
  const idOf = (entry: string): string | undefined => finding.rules.find((rule) => describeRules([rule]) === entry)?.id;
  const recorded = (entry: string): Known[] =>
    (Array.isArray(baseline) &&
      indexOf(baseline).get(keyOf({ cause: finding.cause, resource: placeOf(finding), entry }))) ||
    [];
  return entriesOf(finding).filter(
    ({ entry, severity }) =>
      !holding.some(({ rule }) => !rule || (entry !== '' && (fits(rule, entry) || rule === idOf(entry)))) &&
      !recorded(entry).some((known) => isAtLeast(known.severity, severity)),
  );
}

export const isSuppressed = (finding: Finding, config: Quiet, now: number): boolean =>
  newIn(finding, config, now).length === 0;

/** A finding of which a part is known says first what is not, and is only as severe as that. */
export function withNews(finding: Finding, config: Quiet, now: number): Finding {
  const news = newIn(finding, config, now);
  const severity = worstOf(news.map((entry) => entry.severity));
  if (!severity || news.length === entriesOf(finding).length) return finding;
  const named = news.map(({ entry }) => entry || 'the resource itself');
  return {
    ...finding,
    severity,
    summary: `New: ${named.slice(0, 3).join('; ')}${andMore(named.length - 3)}. ${finding.summary}`,
  };
}
