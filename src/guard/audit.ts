import { assemble } from '../evidence/assemble.ts';
import type { Account } from '../model/live.ts';
import { judge, type Verdict } from './judge.ts';
import type { Sources } from './sources.ts';

/** Every group, connection and table of one account and region, against the states. */
export async function audit(sources: Sources & { account: Account }, clock: number): Promise<Verdict> {
  const { account, ruleQuota } = sources;
  const [live, states] = await Promise.all([account.read('everything'), sources.states()]);
  const readAt = account.settled ? undefined : clock;
  const evidence = assemble({ live, readAt, states, ruleQuota, everything: true });
  return judge(evidence, 'audit', readAt ?? Number.POSITIVE_INFINITY);
}
