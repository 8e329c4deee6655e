import { uniq } from 'es-toolkit';
import { breath, isFromLastApply } from '../../evidence/applies.ts';
import type { Group } from '../../evidence/evidence.ts';
import { changesTo, currentEntries } from '../../evidence/history.ts';
import { groupResources, ownersOf } from '../../evidence/ownership.ts';
import { byTerraform, type RuleCall } from '../../model/call.ts';
import { sharedEntries } from '../../model/entry.ts';
import { fix, type Part, remove, set } from '../../model/fix.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';

function toSelf(group: Group, rules: Rule[]): Part[] {
  const [holder] = groupResources(group);
  if (!holder) return [];
  const { address, state } = holder;
  const isOwnId = ({ peer, written }: Rule): boolean => peer === group.id && written?.peer !== 'self';
  return uniq(rules.map(({ direction }) => direction)).flatMap((direction) =>
    (state.source?.inlineBlocks(address, direction, group.id) ?? []).flatMap(
      ({ index, items, made: [only, another] }) => {
        const peers =
          only?.entries.filter(({ peerKind, written }) => peerKind === 'group' && written?.peer !== 'self') ?? [];
        const others = items.security_groups?.filter((_, place) => !peers[place] || !isOwnId(peers[place]));
        if (another || !peers.some(isOwnId) || (peers.length > 1 && !others)) return [];
        const at = `${direction}.${index}`;
        const rest = others?.map((expression) => ({ expression })) ?? [];
        return [
          rest.length > 0 ? set(address, `${at}.security_groups`, rest) : remove(address, `${at}.security_groups`),
          set(address, `${at}.self`, true),
        ];
      },
    ),
  );
}

function ownIdAsPeer(group: Group, rules: Rule[]): Omit<Problem, 'confidence'> {
  return {
    on: group,
    severity: 'medium',
    summary: `An inline block has the group's own id in security_groups, so each apply revokes ${describeRules(rules, 3)} and adds it again.`,
    why: "The provider reads a group's own id back as self, so the block never matches. The rule is gone for a moment each time.",
    owners: groupResources(group),
    entries: rules,
    fixes: [fix(`In that block, take ${group.id} out of security_groups, and set self = true.`, toSelf(group, rules))],
  };
}

function ownIdInPlan(group: Group): Problem[] {
  const rules = groupResources(group).flatMap(({ entries, inline }) =>
    entries.filter(
      ({ peer, written, direction }) => peer === group.id && written?.peer !== 'self' && inline.includes(direction),
    ),
  );
  return rules.length > 0 ? [{ ...ownIdAsPeer(group, rules), confidence: 'certain' }] : [];
}

/** An edit changes something. Once may be a replacement that was asked for; twice is the provider. */
function ownIdInCalls(group: Group): Problem[] {
  const own = currentEntries(group).filter((rule) => rule.peer === group.id && ownersOf(group, [rule]).length === 0);
  return own.flatMap((rule) => {
    const [revoke, add, again, last] = changesTo(group, rule).slice(-4);
    if (!revoke || !add || !again || !last) return [];
    const calls = [revoke, add, again, last];
    const forms = new Set(calls.map(({ rules }) => sharedEntries(rules, [rule])[0]?.description));
    const isTurn = (first: RuleCall, next: RuleCall): boolean =>
      first.action === 'revoke' &&
      first.ruleIds.length === 0 &&
      next.action === 'authorize' &&
      next.time - first.time <= breath;
    const repeats = isTurn(revoke, add) && isTurn(again, last) && forms.size === 1 && calls.every(byTerraform);
    return repeats && isFromLastApply(group, last)
      ? { ...ownIdAsPeer(group, [rule]), confidence: 'likely', calls, endsUnseen: true }
      : [];
  });
}

/** Here it is the provider that reads a value back in another form. What EC2 rewrites is a cause that families share. */
export const ownIdAsGroup: Cause = {
  name: 'value-normalised-by-aws',
  givesWayTo: ['duplicate-in-request'],
  inCalls: ({ groups }) => groups.flatMap((group) => (group.deleted ? [] : ownIdInCalls(group))),
  inPlan: ({ groups }) => groups.flatMap(ownIdInPlan),
};
