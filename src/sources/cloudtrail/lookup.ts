import type { LookupAttribute } from '@aws-sdk/client-cloudtrail';
import { once } from 'es-toolkit';
import { explainAwsError } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import { actionsByEventName } from '../../families/index.ts';
import type { Call } from '../../model/call.ts';
import { type Events, eventsOfEntries } from './log-file.ts';

/** What CloudTrail allows, for each account and region. */
export const lookupsPerSecond = 2;

interface Query {
  attribute: LookupAttribute;
  since?: number;
  /** A page holds 50 events and takes half a second. */
  mostPages: number;
  /** Stops the search at the first page with such a call. */
  until?(call: Call): boolean;
}

export interface Found extends Events {
  /** There are older events that were not read. */
  truncated: boolean;
}

export type Lookup = (query: Query) => Promise<Found>;

/** CloudTrail's event history of one account and region, newest first. All its queries share the rate limit. */
export function eventHistory(aws: AwsSettings): Lookup {
  const connect = once(async () => (await import('./history-pages.ts')).historyPages(aws, lookupsPerSecond));
  return async (query) => {
    const readPage = await connect();
    const found: Found = { calls: [], skipped: [], truncated: false };
    let token: string | undefined;
    for (let pages = 0; pages < query.mostPages; pages++) {
      const { Events = [], NextToken } = await readPage(query.attribute, query.since, token);
      const { calls, skipped } = eventsOfEntries(Events, (index) => `CloudTrail event ${Events[index]?.EventId}`);
      found.calls.push(...calls);
      found.skipped.push(...skipped);
      if (!NextToken || calls.some((call) => query.until?.(call))) return found;
      token = NextToken;
    }
    return { ...found, truncated: true };
  };
}

const mostPagesPerResource = 6;

export function callsOn(lookup: Lookup, resource: string): Promise<Found> {
  const attribute: LookupAttribute = { AttributeKey: 'ResourceName', AttributeValue: resource };
  return lookup({ attribute, mostPages: mostPagesPerResource });
}

/** The latest calls on a resource within 90 days. History only adds to a diagnosis, so a failure gives none. */
export function lookupHistory(
  aws: AwsSettings,
  onFailure: (resource: string, reason: string) => void,
  lookup: Lookup = eventHistory(aws),
): (resource: string) => Promise<Call[]> {
  return async (resource) => {
    try {
      return (await callsOn(lookup, resource)).calls;
    } catch (error) {
      onFailure(resource, explainAwsError(error) ?? 'CloudTrail could not be read.');
      return [];
    }
  };
}

type Bounds = Omit<Query, 'attribute'>;

const mostPagesOfWrites = 8;

/** The latest calls with these names, each name in a query of its own. */
export async function callsNamed(lookup: Lookup, names: string[], bounds: Bounds): Promise<Events> {
  const events: Events = { calls: [], skipped: [] };
  for (const name of names) {
    const attribute = { AttributeKey: 'EventName' as const, AttributeValue: name };
    const { calls, skipped, truncated } = await lookup({ ...bounds, attribute });
    events.calls.push(...calls);
    events.skipped.push(...skipped);
    if (bounds.until && calls.some(bounds.until)) break;
    if (truncated) {
      const reason = `Only the latest ${calls.length} were read. For more, give the trail's log files.`;
      events.skipped.push({ what: `older ${name} calls`, reason });
    }
  }
  return events;
}

/**
 * A query takes one attribute. In a quiet account one query for all writes covers everything. A busy one needs a query
 * for each name, at half a second each.
 */
export async function recentCalls(lookup: Lookup, bounds: Bounds): Promise<Events> {
  const attribute = { AttributeKey: 'ReadOnly' as const, AttributeValue: 'false' };
  const writes = await lookup({ ...bounds, attribute, mostPages: mostPagesOfWrites });
  return writes.truncated ? callsNamed(lookup, [...actionsByEventName.keys()], bounds) : writes;
}
