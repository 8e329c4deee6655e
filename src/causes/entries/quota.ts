import { maxBy, memoize } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { currentEntries, requestedBy } from '../../evidence/history.ts';
import { holdersOf, ownershipOf } from '../../evidence/ownership.ts';
import { pastQuota, type Quota, type Usage } from '../../families/family.ts';
import { type Call, failedWith } from '../../model/call.ts';
import { distinctEntries, type Entry } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import type { Problem, SharedCause } from '../cause.ts';
import { failedRequests } from './requests.ts';

function tooMany(
  evidence: Evidence,
  parent: Parent,
  quota: Quota<Entry>,
  wanted: Entry[],
  { what, count }: Usage,
): Problem {
  const { words } = parent.family;
  const limit = quota.limit?.of(evidence.ruleQuota);
  return {
    on: parent,
    severity: 'high',
    confidence: 'likely',
    summary:
      limit && count > limit
        ? `The ${words.parent} needs ${count} ${what}, and the quota is ${limit}.`
        : `The ${words.parent} has no room for more ${what.replace(/ for .*/, '')}.`,
    why: quota.words.why,
    facts: quota.facts?.(wanted, evidence.live).map((text) => ({ when: 'now', text })),
    owners: holdersOf(parent),
    fixes: [fix(quota.words.fix)],
    doubts: limit && quota.limit ? [quota.limit.doubt(limit)] : [],
  };
}

function refused(parent: Parent, evidence: Evidence): Problem[] {
  const { quota, argumentOf } = parent.family;
  if (!quota) return [];
  const wantedIn = memoize((apply: Call[]) => {
    const requests = apply.filter(failedWith(quota.code)).flatMap((call) => requestedBy(parent, call));
    const wanted = distinctEntries([...currentEntries(parent), ...requests]);
    return { wanted, usage: quota.usageOf(wanted, evidence.live.prefixLists) };
  });
  return failedRequests([parent], quota.code).flatMap(({ call, requested: [first] }) => {
    const { wanted, usage } = wantedIn(parent.applyOf(call));
    const fullest = maxBy(
      usage.filter(({ argument }) => first && argument === argumentOf(first)),
      ({ count }) => count,
    );
    if (!fullest) return [];
    const problem = { ...tooMany(evidence, parent, quota, wanted, fullest), calls: [call] };
    return call.planned ? problem : { ...problem, confidence: 'certain' as const, doubts: [] };
  });
}

function inAudit(parent: Parent, evidence: Evidence): Problem[] {
  const { quota } = parent.family;
  const limit = quota?.limit?.of(evidence.ruleQuota);
  if (!quota || !limit) return [];
  const live = currentEntries(parent);
  const usageOf = (entries: Entry[]): Usage[] => quota.usageOf(entries, evidence.live.prefixLists);
  const unmet = ownershipOf(parent).unmet.flatMap(({ entries }) => entries);
  // A failed update leaves the parent's resource with the entries that it wanted.
  const wishes = [
    ...(unmet.length > 0 ? [[...live, ...unmet]] : []),
    ...holdersOf(parent).map(({ entries }) => entries),
  ];
  return wishes.flatMap((wanted) =>
    pastQuota(usageOf(wanted), usageOf(live), limit).map((usage) => tooMany(evidence, parent, quota, wanted, usage)),
  );
}

export const quota: SharedCause = { role: 'quota', inCalls: refused, inPlan: refused, inAudit };
