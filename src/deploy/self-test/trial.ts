import type { AwsSettings } from '../../aws/settings.ts';
import { type Check, failure, passed } from '../../guard/checks.ts';
import { InputError } from '../../model/errors.ts';
import { minute } from '../../model/time.ts';
import type { Store } from '../../store/store.ts';
import type { Deployment } from '../outputs.ts';

interface Clock {
  now(): number;
  pause(): Promise<unknown>;
}

/** One run of the self-test. */
export interface Trial {
  /** Of its group and its alarm. */
  name: string;
  aws: AwsSettings;
  deployment: Deployment;
  store: Store;
  clock: Clock;
  /** Aborted when the user asks to stop. A call that is under way still ends, so that what it makes is known. */
  signal?: AbortSignal;
  report(check: Check): void;
}

/** Asks until there is an answer. `fault` says what it means when none comes in time. */
export async function awaited<T>(
  { clock, signal }: Trial,
  longest: number,
  ask: () => Promise<T | undefined | false>,
  fault: string,
): Promise<T> {
  for (const deadline = clock.now() + longest; ; await clock.pause()) {
    signal?.throwIfAborted();
    const answer = await ask();
    if (answer) return answer;
    if (clock.now() >= deadline) throw new InputError(`Nothing in ${Math.round(longest / minute)} minutes. ${fault}`);
  }
}

/** Times and reports one step, which gives its own line or the text of a pass. Says whether it has passed. */
export async function step(
  { clock, signal, report }: Trial,
  name: string,
  take: () => Promise<string | Check>,
): Promise<boolean> {
  signal?.throwIfAborted();
  const start = clock.now();
  const check = await take().then(
    (outcome) => (typeof outcome === 'string' ? passed(name, outcome) : outcome),
    (error) => (error === signal?.reason ? Promise.reject(error) : failure(name, error)),
  );
  report({ ...check, took: clock.now() - start });
  return check.status !== 'failed';
}

/** What EC2 answers to a call, whether it passes or is refused. Only a call that never got there throws. */
export function answerTo(
  call: Promise<{ $metadata: { requestId?: string } }>,
): Promise<{ requestId?: string; code?: string }> {
  return call.then(
    ({ $metadata }) => $metadata,
    (error) => (error?.$fault ? { requestId: error.$metadata.requestId, code: error.name } : Promise.reject(error)),
  );
}
