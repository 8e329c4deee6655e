import { compact } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import type { Sources } from '../engine/verdicts.ts';
import type { Channel } from '../notify/notice.ts';
import type { Lookup } from '../sources/cloudtrail/lookup.ts';
import type { Listing } from '../sources/terraform/listing.ts';
import type { Store } from '../store/store.ts';
import type { Metric } from './names.ts';
import type { DiagnoseMessage, Queue, RepairMessage } from './queues.ts';
import type { StateIndex } from './state-index.ts';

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
  listStates(): Promise<Listing>;
  index(): Promise<StateIndex>;
  lookup: Lookup;
  channels: Channel[];
  /** Absent when repair is off. */
  repairs?: Queue<RepairMessage>;
}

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
