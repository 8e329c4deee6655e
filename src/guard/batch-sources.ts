import { setImmediate } from 'node:timers/promises';
import { once } from 'es-toolkit';
import type { Sources } from '../engine/verdicts.ts';
import { inOrder } from '../families/index.ts';
import type { Call } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import { type Account, type Live, type Needs, unionOf } from '../model/live.ts';
import { hour } from '../model/time.ts';
import { listFindings, type TrackedFinding } from '../store/findings.ts';
import { historyExpiry, loadCalls } from '../store/history.ts';
import type { Core, Runtime } from './runtime.ts';
import type { StateIndex } from './state-index.ts';

export function reportUnreadable({ log, count }: Core, unreadable: States['unreadable']): void {
  for (const { name, reason } of unreadable) log.warn('A state is unreadable', { state: name, reason });
  if (unreadable.length > 0) count('UnreadableStates', unreadable.length);
}

export interface Batch extends Required<Omit<Sources, 'states'>> {
  index(): Promise<StateIndex>;
  storedCalls(history: string): Promise<Call[]>;
  findings(): Promise<TrackedFinding[]>;
}

/** The sources for the histories of one invocation, which share what they read. */
export function batchSources(runtime: Runtime): Batch {
  const { account, ruleQuota } = runtime.sources;
  async function index(): Promise<StateIndex> {
    const read = await runtime.index();
    reportUnreadable(runtime, read.unreadable);
    return read;
  }
  return {
    account: sharingReads(account),
    index: once(index),
    findings: once(() => listFindings(runtime.store)),
    history: earlierCalls(runtime),
    storedCalls: (history) => loadCalls(runtime.store, history),
    ruleQuota,
  };
}

const mostLookups = 5;

interface Lookup {
  at: number;
  calls: Call[];
}

/**
 * A resource's calls from CloudTrail, for what the guard never received. CloudTrail answers twice
 * a second, so only `mostLookups` resources are looked up. Its answer is kept, so that a later look judges the same calls.
 */
function earlierCalls({ store, sources }: Runtime): (resource: string) => Promise<Call[]> {
  let lookups = 0;

  async function lookUp(resource: string): Promise<Call[]> {
    const at = { partition: 'lookups', key: resource };
    const known = (await store.get<Lookup>(at))?.value ?? { at: 0, calls: [] };
    if (Date.now() - known.at < hour || lookups++ >= mostLookups) return known.calls;
    const calls = inOrder([...known.calls, ...(await sources.history(resource))]);
    if (calls.length > 0) await store.put<Lookup>(at, { at: Date.now(), calls }, { expiresAt: historyExpiry() });
    return calls;
  }

  return lookUp;
}

/** Reads that are asked for in one turn of the event loop become one, so a storm costs no more calls than an apply. */
function sharingReads(account: Account): Account {
  const asked: Needs[] = [];
  let shared: Promise<Live>;
  return {
    ...account,
    read(needs) {
      if (needs === 'everything') return account.read(needs);
      if (asked.push(needs) === 1) shared = setImmediate().then(() => account.read(unionOf(asked.splice(0))));
      return shared;
    },
  };
}
