import { uniq } from 'es-toolkit';
import { breath } from '../../evidence/applies.ts';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { remembered } from '../../evidence/evidence.ts';
import { currentRules, effectOf, follows, lastCallOn } from '../../evidence/history.ts';
import { isListedByGroup, ownersOf } from '../../evidence/ownership.ts';
import { callsOf, type RuleCall, succeeded } from '../../model/call.ts';
import type { DeclaredRules } from '../../model/declaration.ts';
import type { Fact } from '../../model/finding.ts';
import { describeRules, type Rule, sharedRules } from '../../model/rule.ts';
import type { Problem } from '../cause.ts';
import { type Refusal, refusals } from './requests.ts';

/** A call that failed with InvalidPermission.Duplicate, and what it ran into. */
export interface Duplicate extends Refusal {
  /** The requested rules that are still live, in their live form. Never empty. */
  inTheWay: Rule[];
  /** The calls that made them, where those are known. */
  makers: RuleCall[];
  /** The maker that came just before, and so from another resource of the same apply. */
  twin?: RuleCall;
  /** The standalone resources that declare them. */
  owners: DeclaredRules[];
}

export const duplicateCode = /^InvalidPermission\.Duplicate$/;

/** The error names one rule, in wording that has changed over the years, so only its peer is trusted. */
function namedInError({ call, requested }: Refusal): Rule[] {
  const named = requested.filter(({ peer }) =>
    [`peer: ${peer},`, `'${peer}-`].some((text) => call.error?.message.includes(text)),
  );
  return named.length === 1 ? named : requested;
}

/** A modify does not say what it changed from, so any since the failure may have cleared the way. */
function clearedSince({ group, call, requested }: Refusal): boolean {
  return callsOf(group.calls, 'revoke', 'modify-rules')
    .filter((later) => follows(later, call) && succeeded(later))
    .some((later) => later.action === 'modify-rules' || sharedRules(effectOf(later), requested).length > 0);
}

/** It has another id than the rule that the call ran into, so calls that are not on record have mended things since. */
function isMadeAnew({ group, call }: Refusal, live: Rule): boolean {
  const [met] = sharedRules(lastCallOn(group, 'authorize', live, call.time)?.rules ?? [], [live]);
  return !call.planned && Boolean(met?.id && live.id && met.id !== live.id) && ownersOf(group, [live]).length > 0;
}

/** A group's resource learns of a standalone rule only from a refresh, so another apply has begun since it was made. */
function wasRefreshedSince(group: Group, maker: RuleCall): boolean {
  return !maker.planned && ownersOf(group, maker.rules).length > 0 && isListedByGroup(group, maker.rules);
}

/** Two applies may follow each other within seconds, so only an unbroken run of calls suggests that there was one. */
function leadsStraightTo({ group, call }: Refusal, maker: RuleCall): boolean {
  if (wasRefreshedSince(group, maker)) return false;
  const between = group.applyOf(call).filter(({ time }) => time >= maker.time && time <= call.time);
  return (
    between.includes(maker) && between.every(({ time }, index) => time - (between[index - 1]?.time ?? time) <= breath)
  );
}

function findDuplicates(evidence: Evidence): Duplicate[] {
  return refusals(evidence, duplicateCode).flatMap((refusal) => {
    const { group, call, requested } = refusal;
    const live = sharedRules(currentRules(group), requested);
    if (live.length > 0 && live.every((rule) => isMadeAnew(refusal, rule))) return [];
    // EC2 said that a rule was there. Unless it has been removed since, a read that lacks it is stale or absent.
    const inTheWay = live.length > 0 || clearedSince(refusal) ? live : namedInError(refusal);
    const makers = uniq(inTheWay.flatMap((rule) => lastCallOn(group, 'authorize', rule, call.time) ?? []));
    return inTheWay.length > 0
      ? [
          {
            ...refusal,
            inTheWay,
            makers,
            twin: makers.find((maker) => leadsStraightTo(refusal, maker)),
            owners: ownersOf(group, inTheWay),
          },
        ]
      : [];
  });
}

export const duplicatesIn: (evidence: Evidence) => Duplicate[] = remembered(findDuplicates);

export function isLive(rules: Rule[]): Fact[] {
  const ids = rules.flatMap(({ id }) => (id?.startsWith('sgr-') ? id : []));
  return [{ when: 'now', text: `${describeRules(rules, 6)} is live${ids.length > 0 ? ` as ${ids.join(', ')}` : ''}` }];
}

/** What every cause of a Duplicate says alike: the apply is stuck on these rules, which these calls made. */
export function stuckOn({ group, call, inTheWay, makers, owners }: Duplicate) {
  const madeInPlan = call.planned && makers.length > 0;
  return {
    on: group,
    severity: 'high',
    calls: [call],
    background: makers,
    facts: group.live && !madeInPlan ? isLive(inTheWay) : [],
    owners,
    rules: inTheWay,
    wantsHistoryOf: makers.length === 0 && !call.planned ? [group.id] : [],
  } satisfies Partial<Problem>;
}
