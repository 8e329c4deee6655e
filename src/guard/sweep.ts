import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import { needsNothing, unionOf } from '../model/live.ts';
import { listFindings } from '../store/findings.ts';
import { concurrency, type Item } from '../store/store.ts';
import { openInAudits } from './audited.ts';
import { batchSources } from './batch-sources.ts';
import { deliver, deliverOwed } from './deliver.ts';
import { listDue, lookOnceQuiet } from './due.ts';
import type { Runtime } from './runtime.ts';
import { answersTo, editionOf, listWatches, type Watch } from './watch.ts';

async function setLostTimers(runtime: Runtime): Promise<void> {
  const overdue = (await listDue(runtime)).filter(({ value }) => value.at <= Date.now());
  await pMap(overdue, ({ key }) => runtime.timers({ history: key }), { concurrency });
}

/** Only a new edition can change what is owed of a finding that has not changed, so only then are they all read. */
async function catchUp(runtime: Runtime, watches: Item<Watch>[]): Promise<void> {
  const { store, config } = runtime;
  const [at, edition] = [{ partition: 'edition', key: 'delivered' }, editionOf(config, Date.now())];
  if ((await store.get(at))?.value === edition) return;
  const all = await listFindings(store);
  // Release 0.1.0 stored no watches.
  const watched = new Set(watches.map(({ key }) => key));
  const unwatched = uniq(all.flatMap(({ histories }) => Object.keys(histories))).filter((one) => !watched.has(one));
  await pMap(unwatched, (history) => lookOnceQuiet(runtime, history, 'recheck'), { concurrency });
  await deliver(runtime, all);
  await store.put(at, edition);
}

/** Asks for a look at each history for which the account or a state now gives other answers. */
async function recheck(runtime: Runtime, watches: Item<Watch>[]): Promise<void> {
  const batch = batchSources(runtime);
  const needs = unionOf(watches.map(({ value }) => value.needs));
  const [index, live] = await Promise.all([batch.index(), needsNothing(needs) ? {} : batch.account.read(needs)]);
  const isOutdated = ({ value: watch }: Item<Watch>): boolean =>
    Date.now() >= (watch.until ?? Infinity) ||
    watch.answers !== answersTo(watch, index.holdersOf(watch.marks), live, runtime.config);
  await pMap(watches.filter(isOutdated), ({ key }) => lookOnceQuiet(runtime, key, 'recheck'), { concurrency });
}

/** The net under the queues: it sets lost timers again, notices what has changed, and sends what is still owed. */
export async function sweep(runtime: Runtime): Promise<void> {
  const [watches, audited] = await Promise.all([listWatches(runtime.store), openInAudits(runtime.store)]);
  runtime.count('OpenFindings', uniq([...audited, ...watches.flatMap(({ value }) => value.findings)]).length);
  const results = await Promise.allSettled([
    setLostTimers(runtime),
    recheck(runtime, watches),
    deliverOwed(runtime).then(() => catchUp(runtime, watches)),
  ]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
