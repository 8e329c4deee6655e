import { partition } from 'es-toolkit';
import { byTerraform, type Call, callsOf, type RuleCall, rulesOf } from '../model/call.ts';
import { entriesWithout, includesEntry, sameEntries, sharedEntries } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import { isStandIn, type Rule } from '../model/rule.ts';
import { anyProtocol, digest, type Label, labelOf, seriesOf } from '../model/stand-in.ts';
import { day } from '../model/time.ts';
import { overlaps } from '../model/traffic.ts';
import { areLive, isSuperseded, passedRequestsAfter, refusedRequests } from './edits.ts';
import type { Group } from './evidence.ts';
import { changesTo, currentEntries, makerOf } from './history.ts';
import { claimedEntries, groupResources, ownershipOf, ownersOf } from './ownership.ts';

/** The live stand-ins that one repair made for one rule. */
export interface Cover extends Label {
  standIns: Rule[];
}

/**
 * - `beside`: the very rule that they were made for is still live, and some run may be about to revoke it.
 * - `replaced`: the rule has been made anew, and admits all that they do.
 * - `waiting`: a state or a pending edit may still need their traffic.
 * - `dropped`: Terraform has been seen to give their traffic up.
 * - `closed`: someone has revoked the rule outside Terraform, and they keep its traffic open.
 * - `unclaimed`: something has happened since, and nothing shows that their traffic is wanted, or that it is not.
 */
export type Fate = 'beside' | 'replaced' | 'waiting' | 'dropped' | 'closed' | 'unclaimed';

export function coversOn({ live }: Group): Cover[] {
  const alike = indexBy(live?.rules.filter(isStandIn) ?? [], (rule) => [
    `${rule.direction} ${rule.protocol} ${rule.description}`,
  ]);
  return [...alike.values()].flatMap((standIns) => {
    const label = standIns[0] && labelOf(standIns[0]);
    return label ? { ...label, standIns } : [];
  });
}

/** Stand-ins are meant to last a day, and a label gives only the date. */
export function hasOutstayed({ madeOn }: Label, now: number | undefined): boolean {
  return madeOn !== undefined && now !== undefined && now - madeOn > 2 * day;
}

/** Whether a rule is what these stand-ins wait for. One request makes the new rule for every peer that it keeps. */
function awaitedBy(group: Group, { until, repair }: Cover): (rule: Rule) => boolean {
  if ('rule' in until) return ({ key }) => digest(key) === until.rule;
  const siblings = coversOn(group).filter((cover) => cover.repair === repair);
  return (rule) =>
    !isStandIn(rule) &&
    (makerOf(group, rule)?.caller.kind ?? 'terraform') === 'terraform' &&
    [rule.protocol, anyProtocol].includes(until.protocol) &&
    siblings.some(
      ({ original, until }) =>
        rule.direction === original.direction &&
        rule.peer === original.peer &&
        'besides' in until &&
        !until.besides.includes(digest(rule.key)),
    );
}

/** The call that their repair answered, where it is on record. */
function answeredBy({ id, calls }: Group, { kind, repair }: Cover): Call | undefined {
  return calls.find((call) => repair.startsWith(seriesOf(kind, id, call.id)));
}

/** What the resource that had the original declares now, once all of that is live. */
function successorOf(group: Group, { owner }: Cover): Rule[] | undefined {
  return ownershipOf(group).standalone.find(
    ({ address, entries: rules }) => digest(address) === owner && areLive(group, rules),
  )?.entries;
}

/** A state or the calls show the apply that they waited for. */
function hasPassed(group: Group, cover: Cover, answered: Call | undefined): boolean {
  if (successorOf(group, cover)) return true;
  const isAwaited = awaitedBy(group, cover);
  const isDroppedAgain = (rule: Rule): boolean => {
    const last = changesTo(group, rule).at(-1);
    return last?.action === 'revoke' && byTerraform(last);
  };
  // Calls that lack the one which the repair answered may all be older than it.
  const since = answered?.time ?? (cover.madeOn === undefined ? 0 : cover.madeOn + day);
  const made = passedRequestsAfter(group, since).flatMap(rulesOf).filter(isAwaited);
  if (made.some(isDroppedAgain)) return true;
  // Another resource may have taken the awaited rule, and the owner may now be failing on it.
  if (cover.owner && group.declared.length > 0) return false;
  const declared = ownershipOf(group).standalone.flatMap(({ entries: rules }) => (areLive(group, rules) ? rules : []));
  const asked = refusedRequests(group).findLast(({ rules }) => rules.some(isAwaited));
  return (
    sharedEntries([...made, ...declared.filter(isAwaited)], currentEntries(group)).length > 0 ||
    (answered !== undefined && asked !== undefined && isSuperseded(group, asked))
  );
}

/** The refused requests, from their repair's own on, that have not got their way and whose traffic they carry. */
function pendingRequests(group: Group, cover: Cover, answered: Call | undefined): RuleCall[] {
  const isReplaced = (call: RuleCall): boolean =>
    call.action === 'revoke'
      ? answered !== undefined && sameEntries(call.rules, rulesOf(answered))
      : call === answered && successorOf(group, cover) !== undefined;
  // A revoke that misses names the protocol that its edit is after.
  return [...refusedRequests(group), ...callsOf(group.failures, 'revoke')].filter(
    (call) =>
      call.time >= (answered?.time ?? 0) &&
      entriesWithout(call.rules, currentEntries(group)).some((rule) => overlaps(rule, cover.original)) &&
      !isReplaced(call) &&
      !isSuperseded(group, call),
  );
}

/** Whoever makes a repair's printed calls by hand revokes the original too, and means to close nothing. */
function isClosing(group: Group, { action, caller }: RuleCall, standIns: Rule[]): boolean {
  const madeThem = standIns.some((rule) => makerOf(group, rule)?.caller.principal === caller.principal);
  return action === 'revoke' && caller.kind !== 'terraform' && caller.kind !== 'guard' && !madeThem;
}

/** What has become of the need for some stand-ins, by the account and the states first. `now` ages a failed request. */
export function fateOf(group: Group, cover: Cover, now: number | undefined): Fate {
  const { original, standIns } = cover;
  const own = currentEntries(group).filter((rule) => !isStandIn(rule));
  const [live] = sharedEntries(own, [original]);
  if (live && original.id && (live.id ?? original.id) === original.id) return 'beside';
  // The destroy of a deposed resource is yet to come, and will revoke the rule.
  if (live) return ownersOf(group, [live]).some(({ deposed }) => deposed) ? 'waiting' : 'replaced';

  const answered = answeredBy(group, cover);
  const last = changesTo(group, original).findLast(({ time }) => answered && time >= answered.time);
  if (last && isClosing(group, last, standIns)) return 'closed';

  if (entriesWithout(claimedEntries(group), own).some((rule) => overlaps(rule, original))) return 'waiting';

  // The rule was made and is gone, so the calls that would say why are not on record yet.
  const isBehind =
    last?.action === 'authorize' && byTerraform(last) && !last.rules.some(({ id }) => id && id === original.id);
  const pending = pendingRequests(group, cover, answered);
  if (!isBehind && pending.length === 0 && hasPassed(group, cover, answered)) return 'dropped';

  const listed = groupResources(group).flatMap(({ entries }) => entries);
  const [listedStandIns, listedOwn] = partition(listed, isStandIn);
  const wasRefreshed = sharedEntries(listedStandIns, standIns).length > 0;
  const hasCome = own.some(awaitedBy(group, cover)) || (wasRefreshed && includesEntry(listedOwn, original));
  // An apply may fail before it gets to the rule, so a failure counts as pending for a day.
  const isOver = (call: Call): boolean =>
    (hasCome && answered !== undefined && group.applyOf(answered).includes(call)) ||
    (now ?? 0) - Math.max(call.time, (cover.madeOn ?? 0) + day) > day;
  return (hasCome || wasRefreshed) && [...pending, answered ?? []].flat().every(isOver) ? 'unclaimed' : 'waiting';
}
