import { compact } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import type { Sources } from '../engine/verdicts.ts';
import type { Channel } from '../notify/notice.ts';
import type { Store } from '../store/store.ts';
import type { Metric } from './names.ts';
import type { DiagnoseMessage, Queue, RepairMessage } from './queues.ts';

/** Fields are ids, names and counts, never an event or an answer from AWS. */
type Log = Record<'info' | 'warn' | 'error', (message: string, fields: Record<string, unknown>) => void>;

/** All that recording needs. */
export interface Core {
  config: Config;
  aws: AwsSettings;
  store: Store;
  timers: Queue<DiagnoseMessage>;
  log: Log;
  count(metric: Metric, value?: number): void;
}

export interface Runtime extends Core {
  sources: Required<Sources>;
  channels: Channel[];
  /** Absent when repair is off. */
  repairs?: Queue<RepairMessage>;
}

/** How many histories or items are worked on at once. */
export const concurrency = 16;

/** The error of each history that failed. */
export type Failures = Map<string, unknown>;

/** Takes all histories through a step at once. One that fails is noted and left behind, as is one that gives nothing. */
export async function survivors<In extends { history: string }, Out extends object>(
  items: In[],
  failures: Failures,
  step: (item: In) => Promise<Out | undefined>,
): Promise<Out[]> {
  const attempts = items.map((item) => step(item).catch((error) => void failures.set(item.history, error)));
  return compact(await Promise.all(attempts)) as Out[];
}
