import { isMadeSince } from '../../evidence/edits.ts';
import type { Group } from '../../evidence/evidence.ts';
import {
  currentEntries,
  follows,
  lastCallOn,
  lastingRemovals,
  missedRemovals,
  type Removal,
} from '../../evidence/history.ts';
import { claimedEntries, ownersOf, predates } from '../../evidence/ownership.ts';
import { effectOf, isDefaultEgress, missedBy, stopsTheApply } from '../../families/rule/calls.ts';
import { byTerraform, callsOf, type RuleCall } from '../../model/call.ts';
import type { Claim } from '../../model/declaration.ts';
import { distinctEntries, entriesWithout, sharedEntries } from '../../model/entry.ts';
import { changesOf } from '../../model/plan.ts';
import { describeTraffic, hasPorts, isStandIn, legacyRuleType, type Rule } from '../../model/rule.ts';
import { has } from '../../model/toolchain.ts';

/** A revoke that was sent under the new protocol, and the old rules that it left live. */
export interface Leftover {
  revoke: RuleCall;
  rules: Rule[];
  /** The authorize that was to replace them, where it was sent. */
  replacement?: RuleCall;
  /** The provider gave up at the revoke. */
  stuck: boolean;
  /** More than one live rule fits the revoke. */
  ambiguous: boolean;
}

/** Ports vanish from whichever side has a protocol without them. */
function differsOnlyInProtocol(sent: Rule, old: Rule): boolean {
  if (sent.direction !== old.direction || sent.peer !== old.peer || sent.protocol === old.protocol) return false;
  const { fromPort, toPort } = sent.written?.toPort === undefined ? sent : sent.written;
  const portsWereSent = hasPorts(sent.protocol) || sent.written?.toPort !== undefined;
  return !portsWereSent || !hasPorts(old.protocol) || (fromPort === old.fromPort && toPort === old.toPort);
}

/** The rules that fit best; a test that none passes is skipped. */
function narrow(rules: Rule[], ...tests: ((rule: Rule) => boolean)[]): Rule[] {
  return tests.reduce((best, test) => (best.some(test) ? best.filter(test) : best), rules);
}

function replacementFor(group: Group, revoke: RuleCall): RuleCall | undefined {
  const [sent] = revoke.rules;
  const authorizes = callsOf(group.applyOf(revoke), 'authorize').filter(
    (call) => follows(call, revoke) && call.rules[0]?.protocol === sent?.protocol,
  );
  const keepsPeer = (call: RuleCall): boolean =>
    call.direction === revoke.direction && call.rules.some(({ peer }) => peer === sent?.peer);
  return authorizes.find(keepsPeer) ?? authorizes[0];
}

function leftoverOf(group: Group, { call: revoke, entries: sent }: Removal<Rule, RuleCall>): Leftover[] {
  const replacement = replacementFor(group, revoke);
  const stuck = stopsTheApply(revoke) ?? (!replacement && group.failures.includes(revoke));
  const makerOf = (rule: Rule, time?: number): RuleCall | undefined => lastCallOn(group, 'add', rule, time);
  // A rule that never existed was asked for, and no state has the replacement: the state is from before the apply.
  const isStale =
    !stuck &&
    group.calls[0]?.action === 'create-group' &&
    ownersOf(group, replacement?.rules ?? []).length === 0 &&
    entriesWithout(replacement ? effectOf(replacement) : [], currentEntries(group)).length === 0 &&
    !sent.some((rule) => makerOf(rule, revoke.time - 1));
  const owners = (rule: Rule): Claim<Rule>[] =>
    ownersOf(group, [rule]).filter((owner) => !predates(owner, revoke.time));

  // An apply that passed has forgotten the old resource, so a rule that is still declared is not its rule.
  const mayBeOld = (rule: Rule): boolean =>
    !isStandIn(rule) &&
    !isMadeSince(group, rule, revoke) &&
    (makerOf(rule)?.time ?? 0) <= revoke.time &&
    owners(rule).every(({ type }) => (stuck || isStale) && type === legacyRuleType);
  // A revoke also misses a rule that someone has removed first, unless the protocol is being changed back to it.
  // Or unless it was the same apply: when a list loses an entry, one resource's new form is its neighbour's old one.
  const wasMeant = (rule: Rule, old: Rule): boolean => {
    const removal = lastCallOn(group, 'remove', rule, revoke.time);
    if (!removal || removal === revoke || (replacement && group.applyOf(revoke).includes(removal))) return false;
    return !(replacement && (makerOf(old)?.time ?? 0) > (makerOf(rule, revoke.time - 1)?.time ?? revoke.time));
  };

  const declared = group.live ? [] : claimedEntries(group);
  const candidates = distinctEntries([...currentEntries(group), ...declared]).filter(mayBeOld);
  const rules = sent.flatMap((rule) =>
    narrow(
      candidates.filter((old) => differsOnlyInProtocol(rule, old) && !wasMeant(rule, old)),
      (old) => old.description === rule.description,
      (old) => owners(old).length > 0 === stuck,
      (old) => hasPorts(old.protocol),
      (old) => makerOf(old)?.caller.principal === revoke.caller.principal,
    ),
  );
  const ambiguous = new Set(rules.map(describeTraffic)).size > 1;
  const stands = rules.length > 0 && (!stuck || group.failures.includes(revoke));
  return stands ? [{ revoke, rules, replacement, stuck, ambiguous }] : [];
}

const mayHaveTheFault = ({ call, entries: rules }: Removal<Rule, RuleCall>): boolean =>
  call.ruleIds.length === 0 && !rules.every(isDefaultEgress) && !has(call.caller.toolchain, 'revokesOwnProtocol');

export function leftoversInCalls(group: Group): Leftover[] {
  if (group.deleted) return [];
  const missed = missedRemovals(group).map((call) => ({ call, entries: missedBy(call) }));
  // Where a rule with the new protocol and the old ports exists, the revoke passes and removes that one.
  const misdirected = lastingRemovals(group).filter(
    ({ call, entries: rules }) =>
      byTerraform(call) &&
      ownersOf(group, rules).some((owner) => !predates(owner, call.time)) &&
      replacementFor(group, call),
  );
  return [...missed, ...misdirected].filter(mayHaveTheFault).flatMap((removal) => leftoverOf(group, removal));
}

export function leftoversInPlan(group: Group): Leftover[] {
  const changes = new Map(changesOf(group.changes, 'rules').map((change) => [change.address, change]));
  const groupGoes = changesOf(group.changes, 'group').some(({ after }) => after?.resource !== group.id);
  return callsOf(group.calls, 'revoke').flatMap((revoke) => {
    const old = changes.get(revoke.address ?? '')?.before?.entries ?? [];
    if (old.length === 0 || old[0]?.protocol === revoke.rules[0]?.protocol) return [];
    const stuck = stopsTheApply(revoke) === true;
    const rules = sharedEntries(currentEntries(group), old);
    const replacement = callsOf(group.calls, 'authorize').find(({ address }) => address === revoke.address);
    return rules.length > 0 && (stuck || !groupGoes) ? [{ revoke, rules, replacement, stuck, ambiguous: false }] : [];
  });
}
