import { memoize, uniqBy } from 'es-toolkit';
import { diagnose } from '../engine/verdicts.ts';
import type { Call } from '../model/call.ts';
import type { Finding, Resource } from '../model/finding.ts';
import { isStandIn } from '../model/rule.ts';
import { day } from '../model/time.ts';
import { getFinding } from '../store/findings.ts';
import { historyOf } from '../store/history.ts';
import { loadHistory } from '../store/judged.ts';
import type { Store } from '../store/store.ts';
import { rememberTunnels } from '../store/tunnels.ts';
import type { RepairContext } from './context.ts';
import { isUnfinished, listRepairs, type Repair } from './journal.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import { isTaggedForRepair } from './policy.ts';
import { rememberStates } from './remedies/close-leftover.ts';
import { repairFinding } from './repair-finding.ts';
import { resumeRepairs } from './resume.ts';
import { rulesIn } from './step.ts';

export type History = (resource: string) => Promise<Call[]>;

/** Findings whose repair has to wait, for an apply to end, say. A queue would give up on them too soon. */
const owed = 'repairs-owed';

export async function storedCalls(store: Store, { id }: Resource): Promise<Call[]> {
  return (await loadHistory(store, historyOf(id))).calls;
}

/** Whoever made a rule may have done so before the guard, or the events that were given, began. */
export function withHistory(context: RepairContext, history: History): RepairContext {
  const earlier = memoize(history);
  return {
    ...context,
    calls: async (resource) => [
      ...(resource.kind === 'group' ? await earlier(resource.id) : []),
      ...(await context.calls(resource)),
    ],
  };
}

/** A stored finding only says where to look. What there is to repair follows from the account and states of today. */
export async function findAgain({ id, resource }: Finding, context: RepairContext): Promise<Finding[]> {
  const sources = {
    account: context.account,
    states: () => context.states([resource.id]),
    ruleQuota: context.config.ruleQuota,
  };
  const { findings } = await diagnose(await context.calls(resource), sources, Number.POSITIVE_INFINITY);
  return findings.filter((finding) => finding.id === id);
}

export async function repairStored(id: string, stored: RepairContext, history: History): Promise<Outcome[]> {
  const { store } = stored;
  const context = withHistory(stored, history);
  const tracked = await getFinding(store, id);
  const [finding] = tracked && !tracked.resolved ? await findAgain(tracked.finding, context) : [];
  const outcomes = finding ? await repairFinding(finding, context) : [];
  const at = { partition: owed, key: id };
  if (outcomes.some(({ outcome }) => outcome === 'paused')) await store.put(at, {});
  else await store.delete(at);
  return outcomes;
}

/** One that has stopped may have left stand-ins. */
function needsWatching(repair: Repair): boolean {
  return isUnfinished(repair) || (repair.status === 'stopped' && rulesIn(repair.steps, 'authorize').some(isStandIn));
}

/** The pieces of the scheduled round. Each can fail without holding up the others. */
export async function roundOf(context: RepairContext, history: History): Promise<(() => Promise<Outcome[]>)[]> {
  const { store, account, config } = context;
  const [repairs, findings] = await Promise.all([listRepairs(store), store.list(owed)]);
  const resources = uniqBy(
    repairs.filter(needsWatching).map(({ resource }) => resource),
    ({ id }) => id,
  );
  return [
    // For the notices that a crash or a channel that was down has left unsent.
    async () => repairs.filter(({ updatedAt }) => Date.now() - updatedAt < day).map(outcomeOf),
    ...resources.map((resource) => () => resumeRepairs(resource, context)),
    ...findings.map(
      ({ key }) =>
        () =>
          repairStored(key, context, history),
    ),
    async () => {
      const { vpns = [], groups = [] } = await account.read({ vpns: true, everyGroup: config.repair.mode === 'auto' });
      for (const vpn of vpns.filter(({ state }) => state === 'available')) await rememberTunnels(store, vpn);
      const tagged = groups.filter(isTaggedForRepair).map(({ id }) => id);
      if (tagged.length > 0) await rememberStates(store, await context.states(tagged));
      return [];
    },
  ];
}
