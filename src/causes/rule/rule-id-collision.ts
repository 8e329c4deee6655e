import type { Group } from '../../evidence/evidence.ts';
import { ownershipOf } from '../../evidence/ownership.ts';
import { ruleImportId } from '../../families/rule/fixes.ts';
import type { Claim } from '../../model/declaration.ts';
import { fix, run } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { describeRules, describeTraffic, legacyRuleType, type Rule } from '../../model/rule.ts';
import { type Cause, declares, type Problem } from '../cause.ts';
import { duplicatesOn, stuckOn } from '../entries/requests.ts';

const differsOnlyInSourceGroup = (a: Rule, b: Rule): boolean =>
  a.peerKind === 'group' &&
  b.peerKind === 'group' &&
  a.peer !== b.peer &&
  a.direction === b.direction &&
  describeTraffic(a) === describeTraffic(b);

/** Resources of one state that share an id and take a group as their source. */
function sharingAnId(group: Group): Claim<Rule>[][] {
  const candidates = ownershipOf(group).standalone.filter(
    ({ type, id, entries: rules, deposed }) =>
      rules[0]?.peerKind === 'group' && type === legacyRuleType && id && !deposed,
  );
  return [...indexBy(candidates, ({ id, state }) => [`${id} ${state.name}`]).values()].filter(
    (owners) => owners.length > 1,
  );
}

/** Those of `candidates` that an owner's id stands for as well as its own rule. */
function collisions(group: Group, candidates: (owners: Claim<Rule>[]) => Rule[]): Problem[] {
  return sharingAnId(group).flatMap((owners) => {
    const [first, second] = owners;
    const lost = candidates(owners).find((rule) =>
      first?.entries.some((other) => differsOnlyInSourceGroup(rule, other)),
    );
    if (!first || !second || !lost) return [];
    const known = owners.find(({ entries: rules }) => rules[0]?.key === lost.key);
    const { address } = known ?? second;
    return {
      on: group,
      severity: 'medium',
      confidence: 'likely',
      summary: `${first.address} and ${second.address} share the id ${first.id}, so the state loses ${describeRules([lost])}.`,
      why: "Very old providers left the source group out of a rule's id. Rules that differ only in it overwrite each other in the state.",
      facts: owners.map((owner) => declares(group, owner)),
      owners,
      entries: [lost, ...first.entries],
      fixes: [
        fix(
          `Import the lost rule again, at the address whose configuration names ${lost.peer}.`,
          run('terraform', 'state', 'rm', address),
          run('terraform', 'import', address, ruleImportId(legacyRuleType, [lost]) ?? ''),
        ),
      ],
      doubts: known
        ? []
        : [`The state no longer shows which of the two names ${lost.peer}; the commands take it to be ${address}.`],
    };
  });
}

export const ruleIdCollision: Cause = {
  name: 'rule-id-collision',
  inCalls: (evidence) =>
    evidence.groups.flatMap(duplicatesOn).flatMap((duplicate) =>
      collisions(evidence.group(duplicate.parent.id), () => duplicate.inTheWay).map((problem) => {
        const { severity, calls, background } = stuckOn(duplicate);
        return { ...problem, severity, calls, background };
      }),
    ),
  inAudit: (evidence) =>
    evidence.groups.flatMap((group) =>
      collisions(group, (owners) => [...owners.flatMap(({ entries }) => entries), ...ownershipOf(group).undeclared]),
    ),
};
