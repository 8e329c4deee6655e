import type { Evidence, Group } from '../../evidence/evidence.ts';
import { remembered } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { effectOf } from '../../families/rule/calls.ts';
import { type Call, callsOf } from '../../model/call.ts';
import { allDeclarations, rulesDeclaredBy } from '../../model/declaration.ts';
import { distinctEntries } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Rule } from '../../model/rule.ts';

function rulesInCalls({ groups }: Evidence): Rule[] {
  return groups
    .filter(({ deleted }) => !deleted)
    .flatMap((group) =>
      callsOf(group.calls, 'authorize').flatMap((call) =>
        effectOf(call).filter((rule) => rule.peerKind === 'group' && !revokedSince(group, rule, call)),
      ),
    );
}

function revokedSince(group: Group, rule: Rule, { time }: Call): boolean {
  return (lastCallOn(group, 'remove', rule)?.time ?? 0) > time;
}

function rulesInStates({ plan, states }: Evidence): Rule[] {
  const refreshed = (plan?.changes ?? []).flatMap(({ before }) => before ?? []);
  const others = allDeclarations(states).filter(({ state }) => state !== plan?.state);
  return rulesDeclaredBy([...refreshed, ...others]);
}

/** Other groups' rules, by the group that they refer to. Without the account, the calls and the states stand in. */
export const referencesIn: (evidence: Evidence) => Map<string, Rule[]> = remembered((evidence: Evidence) => {
  const rules = evidence.live.groups?.flatMap(({ rules }) => rules) ?? [
    ...rulesInStates(evidence),
    ...(evidence.plan ? [] : rulesInCalls(evidence)),
  ];
  const references = rules.filter(({ peerKind, peer, group }) => peerKind === 'group' && peer !== group);
  return indexBy(distinctEntries(references), ({ peer }) => [peer]);
});
