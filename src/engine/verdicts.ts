import { assemble } from '../evidence/assemble.ts';
import { groupNamed } from '../evidence/complete-calls.ts';
import { type Evidence, isParent, type Subject } from '../evidence/evidence.ts';
import { forecast } from '../evidence/forecast/forecast.ts';
import { lastingRemovals, missedRemovals } from '../evidence/history.ts';
import { groupNameOf } from '../families/rule/claims.ts';
import { byTerraform, type Call, type Scope, succeeded } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { type Account, type Live, type Needs, needsNothing, unionOf } from '../model/live.ts';
import { changesOf, type Plan } from '../model/plan.ts';
import { judge, type Verdict } from './judge.ts';

/** Where evidence comes from, for one account and region. Each source is asked only when it is needed. */
export interface Sources {
  /** Absent when offline. */
  account?: Account;
  states(): Promise<States>;
  /** Earlier calls on one resource. A source that cannot answer gives none, and says so itself. */
  history?(resource: string): Promise<Call[]>;
  ruleQuota?: number;
}

/** Accounts and regions never mix, so each is diagnosed by itself. */
export function splitByScope(calls: Call[]): { scope: Scope; calls: Call[] }[] {
  return [...indexBy(calls, ({ account, region }) => [`${account} ${region}`]).values()].map((calls) => ({
    scope: { account: calls[0]?.account, region: calls[0]?.region },
    calls,
  }));
}

/** Without a running account to ask, calls are judged by their own times. */
function settledAt(calls: Call[], { account }: Sources, clock: number): number {
  if (account) return account.settled ? Number.POSITIVE_INFINITY : clock;
  return calls.reduce((latest, call) => Math.max(latest, call.time), 0);
}

/** An entry that Terraform removed may be wanted elsewhere, and only the account shows what a change did to a tunnel. */
function isInDoubt(subject: Subject): boolean {
  if (subject.failures.length > 0) return true;
  if (subject.deleted) return false;
  if (!isParent(subject)) return subject.calls.some(succeeded);
  return missedRemovals(subject).length > 0 || lastingRemovals(subject).some(({ call }) => byTerraform(call));
}

/** What the calls leave in doubt. Healthy calls and normal errors need nothing from EC2. */
export function needsOfCalls({ subjects }: Evidence, suspects: string[]): Needs {
  const ids = new Set(suspects);
  return unionOf(subjects.flatMap((one) => (ids.has(one.id) || isInDoubt(one) ? one.topic.reads(one) : [])));
}

/** What the calls of one account and region show. `toLookUp` gives the resources whose earlier calls are asked for. */
export async function diagnose(
  calls: Call[],
  sources: Sources,
  clock: number,
  toLookUp = ({ wantsHistoryOf }: Verdict): string[] => wantsHistoryOf,
): Promise<Verdict> {
  const now = settledAt(calls, sources, clock);
  const judgedAt = sources.account?.settled === false ? Math.min(clock, Date.now()) : undefined;
  const known = { calls, states: await sources.states(), ruleQuota: sources.ruleQuota, judgedAt };

  const suspicion = judge(assemble(known), 'calls', Number.POSITIVE_INFINITY);
  const suspects = suspicion.findings.filter(({ severity }) => severity !== 'info').map(({ resource }) => resource.id);
  const needs = needsOfCalls(suspicion.evidence, suspects);
  if (needsNothing(needs)) return suspicion;

  const live = await sources.account?.read(needs);
  const verdict = judge(assemble({ ...known, live }), 'calls', now);
  const history = sources.history ? (await Promise.all(toLookUp(verdict).map(sources.history))).flat() : [];
  return { ...(history.length > 0 ? judge(assemble({ ...known, live, history }), 'calls', now) : verdict), needs };
}

async function readFor(plan: Plan, account: Account): Promise<Live> {
  const needs = unionOf(assemble({ plan }).subjects.map((subject) => subject.topic.reads(subject)));
  const live = await account.read(needs);
  const { groups = [] } = live;
  // A plan does not know the id of a default group that it adopts, nor of one that has the name which it asks for.
  const existing = changesOf(plan.changes, 'group').flatMap(({ before, after }) => {
    const name = groupNameOf(after);
    return !before && name ? (groupNamed(groups, name, after?.vpc)?.id ?? []) : [];
  });
  return existing.length > 0 ? account.read(unionOf([needs, { groups: existing, interfacesOf: existing }])) : live;
}

/** What applying a plan would do. */
export async function check(plan: Plan, sources: Sources): Promise<Verdict> {
  const [live, states] = await Promise.all([sources.account && readFor(plan, sources.account), sources.states()]);
  const material = { plan, live, states, region: plan.region, ruleQuota: sources.ruleQuota };
  const planned = { ...material, ...forecast(material) };
  const verdict = judge(assemble(planned), 'plan', Number.POSITIVE_INFINITY);
  const recorded = sources.history ? (await Promise.all(verdict.wantsHistoryOf.map(sources.history))).flat() : [];
  return recorded.length > 0 ? judge(assemble({ ...planned, recorded }), 'plan', Number.POSITIVE_INFINITY) : verdict;
}

/** Every live resource of one account and region, against the states. */
export async function audit(sources: Sources & { account: Account }, clock: number): Promise<Verdict> {
  const { account, ruleQuota } = sources;
  const [live, states] = await Promise.all([account.read('everything'), sources.states()]);
  const readAt = account.settled ? undefined : clock;
  const evidence = assemble({ live, readAt, states, ruleQuota, everything: true });
  return judge(evidence, 'audit', readAt ?? Number.POSITIVE_INFINITY);
}
