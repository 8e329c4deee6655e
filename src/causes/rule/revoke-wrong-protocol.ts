import type { Evidence, Group } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { isInState, ownersOf } from '../../evidence/ownership.ts';
import { effectOf } from '../../families/rule/calls.ts';
import { revoking } from '../../families/rule/fixes.ts';
import { type Claim, referenceTo } from '../../model/declaration.ts';
import { sharedEntries } from '../../model/entry.ts';
import type { Remedy } from '../../model/finding.ts';
import { ask, createFirst, type Fix, fix } from '../../model/fix.ts';
import { allProtocols, describeRules, type Rule, unknownValue } from '../../model/rule.ts';
import { type Cause, isLive, noAccountDoubt, type Problem } from '../cause.ts';
import { type Duplicate, duplicatesOn, settling } from '../entries/requests.ts';
import { type Leftover, leftoversInCalls, leftoversInPlan } from './leftovers.ts';

const protocolName = (protocol = ''): string =>
  protocol.startsWith(unknownValue)
    ? 'a value that is unknown at plan time'
    : protocol === allProtocols
      ? 'all'
      : protocol;

function summaryOf({ revoke, rules, stuck }: Leftover): string {
  const old = describeRules(rules, 3);
  if (revoke.planned)
    return stuck ? `The apply will fail to revoke ${old}.` : `The apply will leave the old rule open: ${old}.`;
  return stuck
    ? `Terraform cannot remove ${old}, and fails on every apply.`
    : `Terraform took the old rule for removed, but it is still open: ${old}.`;
}

function fixesOf(leftover: Leftover, owner: Claim<Rule> | undefined, blocked: Duplicate[], evidence: Evidence): Fix[] {
  const { revoke, rules, stuck, ambiguous } = leftover;
  const { planned, address, direction } = revoke;
  const lasting = `Later, move to aws_vpc_security_group_${direction}_rule, which changes protocol in place; tfmedic fix writes the imports for that. Upgrading the provider is no fix.`;
  if (planned && address) return [fix('', ask(address))];
  const candidates = rules.map((rule) => `${rule.id ?? ''} ${describeRules([rule])}`.trim()).join('; ');
  if (ambiguous) return [fix(`Revoke the one of these that the resource used to declare: ${candidates}.`, lasting)];
  const last = blocked.at(-1);
  if (last && !stuck) return settling(last, evidence);
  if (!stuck) return [fix('Revoke the old rule, once you know that nothing relies on it.', revoking(rules), lasting)];
  const at = address ?? owner?.address;
  const title = `In ${at ?? 'the resource that fails'}, add the new rule first. The old one is then revoked under its own protocol. Take this out again after the apply.`;
  return [
    { ...fix(title, createFirst(at), lasting), state: owner?.state },
    fix('Run tfmedic repair, which keeps the traffic open with stand-in rules while it revokes the old one.'),
  ];
}

function toProblem(evidence: Evidence, group: Group, leftover: Leftover): Problem {
  const { revoke, rules, replacement, stuck, ambiguous } = leftover;
  const blocked = duplicatesOn(group).filter(
    ({ call, inTheWay }) => call.time >= revoke.time && sharedEntries(inTheWay, rules).length > 0,
  );
  const [changed] = ownersOf(group, stuck ? rules : (replacement?.rules ?? []));
  const removedInstead = effectOf(revoke);
  const makers = rules.flatMap((rule) => lastCallOn(group, 'add', rule, revoke.time) ?? []);
  const remedy: Remedy =
    stuck || blocked.length > 0
      ? {
          kind: 'hand-over',
          call: (blocked.at(-1)?.call ?? revoke).id,
          inTheWay: rules,
          requested: blocked.flatMap(({ requested }) => requested),
          areOwn: true,
          oldOwner: stuck && changed ? referenceTo(changed) : undefined,
        }
      : { kind: 'close-leftover', call: revoke.id, leftovers: rules, replacements: replacement?.rules ?? [] };
  const outcome =
    removedInstead.length > 0
      ? `, which names another resource's rule: ${describeRules(removedInstead, 3)}`
      : stuck
        ? ''
        : ', and ignores the error';
  const isShift = blocked.some(({ call }) => group.applyOf(revoke).includes(call));
  // Any rule fits a protocol that was unknown, the new one too.
  const fitsAny = revoke.rules[0]?.protocol.startsWith(unknownValue) && makers.length === 0;
  const corroborated =
    revoke.planned ||
    (!fitsAny && (changed !== undefined || replacement !== undefined || (stuck && makers.length > 0)));
  return {
    on: group,
    severity: removedInstead.length > 0 ? 'critical' : 'high',
    confidence: ambiguous ? 'possible' : group.live && corroborated ? 'certain' : 'likely',
    summary: summaryOf(leftover),
    why: `${revoke.address ?? changed?.address ?? 'An aws_security_group_rule'} changes protocol from ${protocolName(rules[0]?.protocol)} to ${protocolName(revoke.rules[0]?.protocol)}. The provider asks EC2 to revoke the new protocol instead of the old one${outcome}.${isShift ? ' The same apply wants the old rule at another address, so the indexes of a list have shifted.' : ''}`,
    calls: [revoke, ...blocked.map(({ call }) => call)],
    background: [...makers, ...(replacement ? [replacement] : [])],
    facts: [
      ...(group.live ? isLive(group, rules) : []),
      ...(!stuck && !revoke.planned && isInState(evidence, group)
        ? [{ when: 'state', text: 'no rule resource declares it' }]
        : []),
    ],
    owners: [...(changed && !revoke.planned ? [changed] : []), ...ownersOf(group, removedInstead)],
    entries: [...rules, ...removedInstead],
    fixes: fixesOf(leftover, changed, blocked, evidence),
    doubts: group.live ? [] : [noAccountDoubt],
    remedy: ambiguous ? undefined : remedy,
    wantsHistoryOf: makers.length === 0 && !revoke.planned ? [group.id] : [],
  };
}

export const revokeWrongProtocol: Cause = {
  name: 'revoke-wrong-protocol',
  inCalls: (evidence) =>
    evidence.groups.flatMap((group) => leftoversInCalls(group).map((leftover) => toProblem(evidence, group, leftover))),
  inPlan: (evidence) =>
    evidence.groups.flatMap((group) => leftoversInPlan(group).map((leftover) => toProblem(evidence, group, leftover))),
};
