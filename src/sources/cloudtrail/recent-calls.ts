import { actionsByEventName } from '../../families/index.ts';
import type { Events } from './log-file.ts';
import type { Lookup, Query } from './lookup.ts';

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
 * for each name, which takes at least eight seconds.
 */
export async function recentCalls(lookup: Lookup, bounds: Bounds): Promise<Events> {
  const attribute = { AttributeKey: 'ReadOnly' as const, AttributeValue: 'false' };
  const writes = await lookup({ ...bounds, attribute, mostPages: mostPagesOfWrites });
  return writes.truncated ? callsNamed(lookup, [...actionsByEventName.keys()], bounds) : writes;
}
