import type { Group } from '../../evidence/evidence.ts';
import { changesTo, makerOf } from '../../evidence/history.ts';
import { isInState, managerOf, ownersOf } from '../../evidence/ownership.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { declarationsOf, type Owner } from '../../model/declaration.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import { type Case, firstOf, unreadableState } from './decision.ts';

/** How controllers and other tools show in a rule's description or tags, or in a caller's name. */
const toolMark =
  /kubernetes|k8s|\beks\b|controller|operator|custodian|crossplane|pulumi|cloudformation|elasticmapreduce/i;

function suspectOf(group: Group, rule: Rule, areOwn: boolean, it: Case): string | undefined {
  const maker = makerOf(group, rule);
  const what = describeRules([rule]);
  if (!maker) {
    const isMarked = [rule.description ?? '', ...Object.keys(rule.tags ?? {})].some((text) => toolMark.test(text));
    return firstOf(
      (isMarked || managerOf(group, rule) !== undefined) && `${what} is marked as another tool's.`,
      !isInState(it, group) &&
        `Nothing shows who made ${what}, and no state that was read holds the group, so it may be another stack's.`,
    );
  }
  const { kind, principal } = maker.caller;
  const who = describeCaller(maker.caller);
  if (byTerraform(maker))
    return areOwn && principal === it.trigger.caller.principal
      ? undefined
      : `${who} made ${what}, so an inline block or another stack may still declare it.`;
  // A script that ran once owns nothing. A program that has changed the rule more than once is keeping it.
  const keeps = changesTo(group, rule).filter(({ caller }) => caller.principal === principal).length > 1;
  const isScript = kind === 'program' && !keeps && !toolMark.test(`${who} ${rule.description}`);
  return kind === 'person' || isScript ? undefined : `${who} made ${what}, and may want it back.`;
}

/** Who else may own the rules. They would make them again, and the apply would fail as before. */
export function otherOwner(rules: Rule[], oldOwner: Owner | undefined, areOwn: boolean, it: Case): string | undefined {
  const group = it.group(it.subject.id);
  const other =
    ownersOf(group, rules).find((owner) => owner !== oldOwner) ??
    declarationsOf(group.declared, 'exclusive').find(
      ({ ruleIds }) => !oldOwner && rules.some(({ id = '' }) => ruleIds.includes(id)),
    );
  return firstOf(
    other && `${other.address} in ${other.state.name} declares a rule that is in the way.`,
    unreadableState(it),
    ...(oldOwner ? [] : rules.map((rule) => suspectOf(group, rule, areOwn, it))),
  );
}
