import type { Evidence, Group } from '../../evidence/evidence.ts';
import { effectOf, lastCallOn, unknownValue } from '../../evidence/history.ts';
import { isInState, noAccountDoubt, ownersOf } from '../../evidence/ownership.ts';
import { revokeCode } from '../../families/rule/fixes.ts';
import { referenceTo } from '../../model/declaration.ts';
import type { FixStep, Remedy } from '../../model/finding.ts';
import { allProtocols, describeRules, sharedRules } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { duplicatesIn, isLive } from '../entries/duplicates.ts';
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

function fixOf({ region }: Evidence, { revoke, rules, stuck, ambiguous }: Leftover, blocksAnother: boolean): FixStep[] {
  const code = revokeCode(rules, region);
  const lasting = {
    text: `Then move to aws_vpc_security_group_${revoke.direction}_rule, which changes protocol in place. Upgrading the provider is no fix.`,
  };
  if (revoke.planned) {
    return [
      {
        text: `Before you apply, give the new rule another resource name (with no moved block), so that ${revoke.address} is destroyed with its own protocol.`,
      },
      ...(stuck ? [] : [{ text: 'Or apply, and then revoke the old rule.', code }]),
      lasting,
    ];
  }
  if (ambiguous)
    return [
      {
        text: `Revoke the one of these that the resource used to declare: ${rules.map((rule) => `${rule.id ?? ''} ${describeRules([rule])}`.trim()).join('; ')}.`,
      },
      lasting,
    ];
  const text =
    stuck || blocksAnother
      ? 'Revoke the old rule and apply at once; its traffic is cut in between. To avoid that gap, use tfmedic repair.'
      : 'Revoke the old rule, once you know that nothing relies on it.';
  return [{ text, code }, lasting];
}

function toProblem(evidence: Evidence, group: Group, leftover: Leftover): Problem {
  const { revoke, rules, replacement, stuck, ambiguous } = leftover;
  const blocked = duplicatesIn(evidence).filter(
    ({ group: { id }, call, inTheWay }) =>
      id === group.id && call.time >= revoke.time && sharedRules(inTheWay, rules).length > 0,
  );
  const [changed] = ownersOf(group, stuck ? rules : (replacement?.rules ?? []));
  const removedInstead = effectOf(revoke);
  const makers = rules.flatMap((rule) => lastCallOn(group, 'authorize', rule, revoke.time) ?? []);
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
  const corroborated =
    revoke.planned || changed !== undefined || replacement !== undefined || (stuck && makers.length > 0);
  return {
    on: group,
    severity: removedInstead.length > 0 ? 'critical' : 'high',
    confidence: ambiguous ? 'possible' : group.live && corroborated ? 'certain' : 'likely',
    summary: summaryOf(leftover),
    why: `${revoke.address ?? changed?.address ?? 'An aws_security_group_rule'} changes protocol from ${protocolName(rules[0]?.protocol)} to ${protocolName(revoke.rules[0]?.protocol)}. The provider asks EC2 to revoke the new protocol instead of the old one${outcome}.`,
    calls: [revoke, ...blocked.map(({ call }) => call)],
    background: [...makers, ...(replacement ? [replacement] : [])],
    facts: [
      ...(group.live ? isLive(rules) : []),
      ...(!stuck && !revoke.planned && isInState(evidence, group)
        ? [{ when: 'state', text: 'no rule resource declares it' }]
        : []),
    ],
    owners: [...(changed && !revoke.planned ? [changed] : []), ...ownersOf(group, removedInstead)],
    rules: [...rules, ...removedInstead],
    fix: fixOf(evidence, leftover, blocked.length > 0),
    doubts: group.live ? [] : [noAccountDoubt],
    remedy: ambiguous ? undefined : remedy,
    wantsHistoryOf: makers.length === 0 && !revoke.planned ? [group.id] : [],
  };
}

export const revokeWrongProtocol: Cause = {
  name: 'revoke-wrong-protocol',
  watches: ['revoke', 'authorize', 'delete-group'],
  inCalls: (evidence) =>
    evidence.groups.flatMap((group) => leftoversInCalls(group).map((leftover) => toProblem(evidence, group, leftover))),
  inPlan: (evidence) =>
    evidence.groups.flatMap((group) =>
      leftoversInPlan(evidence, group).map((leftover) => toProblem(evidence, group, leftover)),
    ),
};
