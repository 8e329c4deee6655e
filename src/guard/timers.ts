import { uniq } from 'es-toolkit';
import { parseJsonText } from '../input/json.ts';
import { InputError } from '../model/errors.ts';
import { deliverOwed } from './deliver.ts';
import { fetchEvent } from './fetch-event.ts';
import { look } from './look.ts';
import { type DiagnoseMessage, isDiagnoseMessage } from './queues.ts';
import type { Runtime } from './runtime.ts';

async function timerIn(body: string): Promise<DiagnoseMessage> {
  const message = parseJsonText(body, 'The message');
  if (!isDiagnoseMessage(message)) throw new InputError('The message is not a timer.');
  return message;
}

/** Does what a batch of timers asks for, each thing once. */
export async function answerTimers(runtime: Runtime, bodies: string[]): Promise<PromiseSettledResult<void>[]> {
  const reading = bodies.map(timerIn);
  const timers = (await Promise.allSettled(reading)).flatMap((result) => ('value' in result ? [result.value] : []));
  const failures = await look(runtime, uniq(timers.flatMap((timer) => ('history' in timer ? [timer.history] : []))));
  if (timers.some((timer) => 'deliver' in timer)) await deliverOwed(runtime);
  async function finish(timer: DiagnoseMessage): Promise<void> {
    if ('event' in timer) await fetchEvent(runtime, timer);
    if ('history' in timer && failures.has(timer.history)) throw failures.get(timer.history);
  }
  return Promise.allSettled(reading.map((timer) => timer.then(finish)));
}
