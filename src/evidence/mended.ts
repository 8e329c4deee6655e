import { missedBy } from '../families/rule/calls.ts';
import { type Call, rulesOf } from '../model/call.ts';
import { declarationsOf } from '../model/declaration.ts';
import { type Entry, entriesWithout, includesEntry } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import type { LiveGroup } from '../model/live.ts';
import type { Rule } from '../model/rule.ts';
import type { Wish } from '../model/source.ts';
import type { Subject } from './evidence.ts';

type Known = Pick<Subject<LiveGroup>, 'id' | 'calls' | 'declared' | 'live'>;

const listed = (entries: Entry[]): string => entries.map(({ key }) => key).join();

/** What the source asks of a group and may not have. Undefined where another stack has a part in it, or none has. */
export function openWishes({ id, declared, live }: Known): Wish[] | undefined {
  const owners = declared.filter(({ kind }) => kind !== 'workload');
  const [first] = owners;
  if (!live || !first || owners.some(({ state }) => state !== first.state)) return undefined;
  const claims = indexBy(declarationsOf(owners, 'rules'), ({ address }) => [address]);
  const liveKeys = new Set(live.rules.map(({ key }) => key));
  const isMet = ({ address, rules, isInline }: Wish): boolean =>
    rules?.every(({ key }) => liveKeys.has(key)) === true &&
    (isInline ||
      claims.get(address)?.every((one) => !one.tainted && !one.deposed && listed(one.entries) === listed(rules)) ===
        true);
  return first.state.source?.wishesOn(id)?.filter((wish) => !isMet(wish));
}

/** CloudTrail does not say which resource a failed request came from. The source does, where only one asks for it. */
export function withRequesters(calls: Call[], wishes: Wish[]): Call[] {
  const byAddress = indexBy(wishes, ({ address }) => [address]);
  const askers = indexBy(wishes, ({ rules = [] }) => rules.map(({ key }) => key));
  return calls.map((call) => {
    if (!call.error || call.address || call.action !== 'authorize') return call;
    const addresses = new Set(askers.get(call.rules[0]?.key ?? '')?.map(({ address }) => address));
    const asksAll = (address: string): boolean =>
      entriesWithout(call.rules, byAddress.get(address)?.flatMap(({ rules = [] }) => rules) ?? []).length === 0;
    const [only, another] = [...addresses].filter(asksAll);
    return only && !another ? { ...call, address: only } : call;
  });
}

/** No plan of today's source would make the call again. A deleted resource leaves no call on record to say so. */
export function isRetired(call: Call, wishes: Wish[]): boolean {
  const isRequest = call.action === 'authorize' || (call.action === 'revoke' && missedBy(call).length > 0);
  // A revoke that missed has the old ports, so nothing tells which wish it came from.
  const mayRepeat = (wish: Wish): boolean =>
    wish.rules !== undefined || call.action === 'revoke' || rulesOf(call).some(wish.mayAskFor);
  return isRequest && !call.incomplete && !wishes.some(mayRepeat);
}

/** The account and a state show that the edit behind a failure has passed since, in calls that are not on record. */
export function hasPassedSince(call: Call, { calls, declared, live }: Known): boolean {
  if (!live || call.planned || (call.action !== 'authorize' && call.action !== 'revoke')) return false;
  const isMade = (rule: Rule): boolean =>
    includesEntry(live.rules, rule) &&
    declared.some((owner) => 'entries' in owner && includesEntry(owner.entries, rule));
  if (call.action === 'authorize')
    return call.error?.code !== 'InvalidPermission.Duplicate' && call.rules.length > 0 && call.rules.every(isMade);
  // A revoke that misses names the new protocol. Had the very rule been live then, it would not have missed.
  const isNew = (rule: Rule): boolean =>
    calls[0]?.action === 'create-group' &&
    !calls.some((other) => other !== call && includesEntry(rulesOf(other), rule));
  const isSuccessor = (sent: Rule, rule: Rule): boolean =>
    rule.key === sent.key || (rule.direction === sent.direction && rule.peer === sent.peer && isNew(rule));
  const sent = missedBy(call);
  return sent.length > 0 && sent.every((one) => live.rules.some((rule) => isSuccessor(one, rule) && isMade(rule)));
}
