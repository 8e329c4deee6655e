import { partition } from 'es-toolkit';
import { areLive, isMadeSince, isSuperseded, refusedRequests, wasSentInline } from '../../evidence/edits.ts';
import type { Group } from '../../evidence/evidence.ts';
import { currentEntries } from '../../evidence/history.ts';
import { groupResources, isListedByHolder, ownersOf, predates } from '../../evidence/ownership.ts';
import { effectOf, isDuplicate } from '../../families/rule/calls.ts';
import { byTerraform, type Call, callsOf, isDenial, type RuleCall, rulesOf } from '../../model/call.ts';
import { entriesWithout, includesEntry, sameEntries, sharedEntries } from '../../model/entry.ts';
import { describeRules, isStandIn, type Rule } from '../../model/rule.ts';
import { labelled, labelOf } from '../../model/stand-in.ts';
import { second } from '../../model/time.ts';
import { covers, overlaps } from '../../model/traffic.ts';
import { ruleSteps } from '../step.ts';
import { allOf, type Case, type Decision, firstOf, lackOfRoom, type Measure, type RemedyOf } from './decision.ts';
import { howStandInsGo, partsOf, untilRequested } from './stand-ins.ts';

const originalOf = (rule: Rule): Rule => labelOf(rule)?.original ?? rule;

/** Terraform has added or removed the rule again since, or someone else has closed some of its traffic. */
function isTouched(group: Group, rule: Rule, { trigger }: Case): boolean {
  return callsOf(group.calls, 'authorize', 'revoke')
    .filter(({ time, caller }) => time > trigger.time && caller.kind !== 'guard')
    .some((call) =>
      byTerraform(call) || call.action === 'authorize'
        ? includesEntry(effectOf(call), rule)
        : effectOf(call).some((revoked) => overlaps(revoked, rule)),
    );
}

/** A failure and then a revoke is a rename only if both name the same rules, too soon for another apply to delete them. */
function isLastWord(failure: RuleCall, revoke: Call): boolean {
  const gap = revoke.time - failure.time;
  const isRename = sameEntries(failure.rules, rulesOf(revoke)) && gap <= 10 * second;
  return isRename || gap < 0 || (gap === 0 && !isDuplicate(failure));
}

/**
 * A resource whose create failed is in no state, just like one that was deleted. But the failed apply saves the group
 * as it was before the revoke, or with the inline rules that it wanted, and any later apply saves it without them.
 */
function standingOf(
  edit: Rule[],
  failures: RuleCall[],
  inline: boolean,
  group: Group,
  it: Case,
): 'pending' | 'retired' | 'unknown' {
  const { trigger, states } = it;
  const [resource] = groupResources(group);
  if (!resource || predates(resource, trigger.time)) return 'unknown';
  const hasOneWriter = group.calls
    .filter(byTerraform)
    .every(({ caller }) => caller.principal === trigger.caller.principal);
  const isListed = isListedByHolder(group, edit);
  // A state that was saved after the revoke and still lists the rule can only be that apply's own.
  const isOwn =
    inline || (isListed && resource.state.writtenAt !== undefined) || (hasOneWriter && states.readable.length === 1);
  if (!isOwn) return 'unknown';
  if (isListed) return failures.some((call) => isLastWord(call, trigger)) ? 'pending' : 'unknown';
  const wasRetried = edit.some((rule) => failures.filter(({ rules }) => includesEntry(rules, rule)).length > 1);
  return wasRetried && !inline ? 'unknown' : 'retired';
}

/** A standalone resource fails on a rule that exists, so its traffic comes back under other identities. */
function asStandIns(rules: Rule[], requested: Rule[], group: Group, it: Case): Map<Rule, Rule[]> {
  return new Map(
    [...partsOf(rules, group)].map(([rule, parts]) => {
      const willBeCreated = includesEntry(requested, rule) || ownersOf(group, [rule]).length > 0;
      const until = untilRequested(rule, rules, requested, currentEntries(group));
      const original = { ...rule, id: undefined };
      const label = { kind: 'restore', repair: it.repair, original, until, madeOn: it.readAt } as const;
      return [rule, (parts ?? (willBeCreated ? [] : [rule])).map((part) => labelled(part, label))];
    }),
  );
}

const noForm = (rules: Rule[]): string =>
  `Only the rule itself admits ${describeRules(rules, 3)}, and the next apply would fail on it. Apply now.`;

export function restore({ cut, requested }: RemedyOf<'restore'>, it: Case): Decision {
  const group = it.group(it.subject.id);
  const live = currentEntries(group);
  const standIns = live.filter(isStandIn);
  const missing = entriesWithout(cut, live).filter(
    (rule) => !includesEntry(live, originalOf(rule)) && !covers(standIns, rule) && !isTouched(group, rule, it),
  );
  if (missing.length === 0 || (requested.length > 0 && areLive(group, requested))) return [];

  const isFromThisEdit = (call: RuleCall): boolean =>
    sharedEntries(call.rules, requested).length > 0 &&
    (call.time >= it.trigger.time || group.applyOf(it.trigger).includes(call));
  const failures = refusedRequests(group).filter(isFromThisEdit);
  if (failures.length > 0 && failures.every((call) => isSuperseded(group, call)))
    return { outcome: 'needless', refusal: 'An edited request has been applied since, without these rules.' };
  const isBackUnseen = (rule: Rule): boolean =>
    isMadeSince(group, rule, it.trigger) && !includesEntry(it.putBack, rule);
  if (sharedEntries(live, sharedEntries(rulesOf(it.trigger), requested)).some(isBackUnseen))
    return {
      refusal: 'A rule has come back since these events, so a later apply may have closed the rest on purpose.',
    };

  const inline = rulesOf(it.trigger).some(isStandIn) || wasSentInline(group, requested, rulesOf(it.trigger));
  const isDeclared = (rule: Rule): boolean => ownersOf(group, [rule]).length > 0;
  const edit = entriesWithout([...cut.map(originalOf), ...requested], live);
  const standing = missing.some(isDeclared) ? 'unknown' : standingOf(edit, failures, inline, group, it);
  if (standing === 'retired')
    return {
      outcome: 'needless',
      refusal: `The state has been saved since without ${describeRules(missing, 3)}, and no later request for it is on record. If it is still wanted, apply.`,
    };

  // Inline rules take over whatever they find, so they can go back as they were.
  const forms = inline ? new Map(missing.map((rule) => [rule, [rule]])) : asStandIns(missing, requested, group, it);
  const formsOf = (rules: Rule[]): Rule[] => rules.flatMap((rule) => forms.get(rule) ?? []);
  const [formless, restorable] = partition(missing, (rule) => formsOf([rule]).length === 0);
  const [wanted, dropped] = partition(
    restorable,
    (rule) => isDeclared(rule) || includesEntry(requested, originalOf(rule)),
  );
  const requestFits = !lackOfRoom([...live, ...requested], it);
  const lackFor = (rules: Rule[]): string | undefined =>
    firstOf(
      lackOfRoom([...live, ...formsOf(rules)], it),
      !inline && requestFits && lackOfRoom([...live, ...formsOf(rules), ...requested], it),
    );
  if (restorable.length === 0 && standIns.some((rule) => labelOf(rule)?.repair === it.repair)) return [];
  const refusal = restorable.length === 0 ? noForm(formless) : lackFor(wanted.length > 0 ? wanted : dropped);
  if (refusal) return { refusal, instead: it.finding.fix };

  function putBack(rules: Rule[], ...risks: (string | false)[]): Measure[] {
    const sentences = allOf(
      `Puts back ${describeRules(rules, 6)}${inline ? '' : ' as stand-ins'}.`,
      `${inline ? 'Applying' : 'If the rules are inline, applying'} unchanged will cut it again: mend the cause first.`,
      !inline && howStandInsGo,
      formless.length > 0 && noForm(formless),
    );
    const all = allOf(
      ...risks,
      standing === 'unknown' &&
        !rules.every(isDeclared) &&
        'No state shows that the edit is still pending. If the rule has been retired since, this reopens it.',
      failures.some(isDenial) && 'IAM refused the caller, so someone may mean this traffic to stay closed.',
    );
    return rules.length > 0
      ? [{ steps: ruleSteps('authorize', formsOf(rules)), text: sentences.join(' '), risks: all }]
      : [];
  }
  const reopens = `It reopens ${describeRules(dropped, 6)}, which the failed request did not ask for, and so may be closed on purpose.`;
  return [...putBack(wanted), ...(lackFor(restorable) ? [] : putBack(dropped, reopens))];
}
