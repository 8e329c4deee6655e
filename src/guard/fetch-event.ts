import { describeError } from '../aws/errors.ts';
import { InputError } from '../model/errors.ts';
import { minute } from '../model/time.ts';
import type { FetchMessage } from './queues.ts';
import { keep } from './record.ts';
import type { Runtime } from './runtime.ts';

/** The event history is some minutes behind EventBridge. */
const longestFetch = 15 * minute;

/** Reads an event from CloudTrail's event history, or else makes do with what arrived of it. */
export async function fetchEvent(runtime: Runtime, message: FetchMessage): Promise<void> {
  const { event, since, call: arrived } = message;
  const { log, count, timers } = runtime;
  const found = await runtime
    .lookup({ attribute: { AttributeKey: 'EventId', AttributeValue: event }, mostPages: 1 })
    .catch((error) => void log.warn('CloudTrail gave no event', { event, reason: describeError(error) }));
  const [[fetched], [unread]] = [found?.calls.filter(({ id }) => id === event) ?? [], found?.skipped ?? []];
  if (!fetched && !unread && Date.now() - since < longestFetch) return timers(message, Date.now() + minute);

  const call = fetched ? { ...arrived, ...fetched, wasFetched: true } : arrived;
  if (call) {
    const [result] = await keep(runtime, [Promise.resolve(call)]);
    if (result?.status === 'rejected') throw result.reason;
    return;
  }
  if (!unread) throw new InputError(`The event ${event} could not be read, and is not in CloudTrail's event history.`);
  // No replay would read it any better.
  log.error('An event cannot be read', { event, reason: unread.reason });
  count('UnreadEvents');
}
