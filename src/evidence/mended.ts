import { partition } from 'es-toolkit';
import { effectOf, isDuplicate, missedBy, stopsTheApply } from '../families/rule/calls.ts';
import { type Call, callsOf, rulesOf } from '../model/call.ts';
import { declarationsOf, entriesHeldBy } from '../model/declaration.ts';
import { entriesWithout, includesEntry, keyList } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import type { LiveGroup } from '../model/live.ts';
import { remembered } from '../model/remembered.ts';
import type { Rule } from '../model/rule.ts';
import type { Wish as AnyWish } from '../model/source.ts';
import type { Subject } from './evidence.ts';

type Wish = AnyWish<Rule>;
type Known = Pick<Subject<LiveGroup>, 'id' | 'calls' | 'declared' | 'live'>;

export interface Wishes {
  /** Those that the group may not have. */
  open: Wish[];
  /** Inline ones that it has. A duplicate may have come from one, since no state shows whether its apply passed. */
  inline: Wish[];
}

/** What the source asks of a group. Undefined where another stack has a part in it, or none has. */
export function wishesFor({ id, declared, live }: Known): Wishes | undefined {
  const owners = declared.filter(({ kind }) => kind !== 'workload');
  const [first] = owners;
  if (!live || !first || owners.some(({ state }) => state !== first.state)) return undefined;
  const claims = indexBy(declarationsOf(owners, 'rules'), ({ address }) => [address]);
  const liveKeys = new Set(live.rules.map(({ key }) => key));
  const isMet = ({ address, entries: rules, isInline }: Wish): boolean =>
    rules?.every(({ key }) => liveKeys.has(key)) === true &&
    (isInline ||
      claims.get(address)?.every((one) => !one.tainted && !one.deposed && keyList(one.entries) === keyList(rules)) ===
        true);
  const all = first.state.source?.wishesOn<Rule>(id, 'rules');
  const [met, open] = partition(all ?? [], isMet);
  return all && { open, inline: met.filter(({ isInline }) => isInline) };
}

function requesterAmong(wishes: Wish[]): (requested: Rule[]) => string | undefined {
  const byAddress = indexBy(wishes, ({ address }) => [address]);
  const askers = indexBy(wishes, ({ entries = [] }) => entries.map(({ key }) => key));
  return (requested) => {
    const addresses = new Set(askers.get(requested[0]?.key ?? '')?.map(({ address }) => address));
    const asksAll = (address: string): boolean =>
      entriesWithout(requested, byAddress.get(address)?.flatMap(({ entries = [] }) => entries) ?? []).length === 0;
    const [only, another] = [...addresses].filter(asksAll);
    return another ? undefined : only;
  };
}

const mayAsk = (wish: Wish, call: Call): boolean => rulesOf(call).some(wish.mayAskFor);

/** CloudTrail does not say which resource a failed request came from. The source does, where only one asks for it. */
export function withRequesters(calls: Call[], wishes: Wishes): Call[] {
  const [open, inline] = [requesterAmong(wishes.open), requesterAmong(wishes.inline)];
  return calls.map((call) => {
    if (!call.error || call.address || call.action !== 'authorize') return call;
    const isFromInline = isDuplicate(call) && !wishes.open.some((wish) => mayAsk(wish, call));
    const address = (isFromInline ? inline : open)(call.rules);
    return address ? { ...call, address } : call;
  });
}

/** No plan of today's source would make the call again. A deleted resource leaves no call on record to say so. */
export function isRetired(call: Call, { open, inline }: Wishes): boolean {
  const isStuck = call.action === 'revoke' && missedBy(call).length > 0 && stopsTheApply(call) !== false;
  // A revoke that missed has the old ports, so nothing tells which wish it came from.
  const mayRepeat =
    open.some((wish) => wish.entries !== undefined || isStuck || mayAsk(wish, call)) ||
    (isDuplicate(call) && inline.some((wish) => mayAsk(wish, call)));
  return (call.action === 'authorize' || isStuck) && !call.incomplete && !mayRepeat;
}

const lastChanges = remembered(
  ({ calls }: Known): Map<string, Call> =>
    new Map(callsOf(calls, 'authorize', 'revoke').flatMap((call) => effectOf(call).map(({ key }) => [key, call]))),
);

/** The account and a state have what a failed call was after, and the calls show that it was not there at the time. */
export function hasPassedSince(call: Call, known: Known): boolean {
  const { calls, declared, live } = known;
  if (!live || call.planned || isDuplicate(call) || (call.action !== 'authorize' && call.action !== 'revoke'))
    return false;
  const isMade = (rule: Rule): boolean =>
    includesEntry(live.rules, rule) && declared.some((owner) => includesEntry(entriesHeldBy(owner), rule));
  const lastChange = ({ key }: Rule): Call | undefined => lastChanges(known).get(key);
  const isNew = (rule: Rule): boolean => {
    const last = lastChange(rule);
    return last ? last.action === 'revoke' : calls[0]?.action === 'create-group';
  };
  if (call.action === 'authorize') return call.rules.every(isMade) && call.rules.some(isNew);
  // A revoke that misses names the new protocol. Had the very rule been live then, it would not have missed.
  const isSuccessor = (sent: Rule, rule: Rule): boolean =>
    rule.direction === sent.direction &&
    rule.peer === sent.peer &&
    isMade(rule) &&
    (isNew(rule) || (rule.key === sent.key && !lastChange(rule)));
  const sent = missedBy(call);
  return sent.length > 0 && sent.every((one) => live.rules.some((rule) => isSuccessor(one, rule)));
}
