import { partition, uniq } from 'es-toolkit';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { toolchainOf } from '../../evidence/ownership.ts';
import { adoptionSteps } from '../../families/rule/fixes.ts';
import { moveStep } from '../../fix/moves.ts';
import { forgetCode } from '../../fix/state-edits.ts';
import type { DeclaredRules } from '../../model/declaration.ts';
import type { FixStep } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import { type Change, changesOf } from '../../model/plan.ts';
import { type Rule, rulesWithout, sameRules, sharedRules } from '../../model/rule.ts';

/** Rules that a plan takes from one address and gives to another. */
interface Shift {
  from: Change<DeclaredRules>;
  to: Change;
  rules: Rule[];
}

const gains = ({ before, after }: Change): Rule[] => {
  if (after?.kind === 'group') return after.rules.filter(({ direction }) => after.inline.includes(direction));
  return after?.kind === 'rules' ? rulesWithout(after.rules, before?.kind === 'rules' ? before.rules : []) : [];
};

export function shiftsIn(group: Group): Shift[] {
  const sources = changesOf(group.changes, 'rules').filter(
    ({ action, before }) => before && action !== 'no-op' && action !== 'forget',
  );
  if (sources.length === 0) return [];
  const targetsByKey = indexBy(group.changes, (change) => gains(change).map((rule) => rule.key));
  return sources.flatMap((from) => {
    const lost = rulesWithout(from.before?.rules ?? [], from.after?.rules ?? []);
    const targets = uniq(lost.flatMap((rule) => targetsByKey.get(rule.key) ?? []));
    return targets.map((to) => ({ from, to, rules: sharedRules(lost, gains(to)) }));
  });
}

/** No block moves a resource to another type or other peers, so it is forgotten, and its rules are imported. */
function forgetAndImport(evidence: Evidence, group: Group, shifts: Shift[]): FixStep[] {
  const toolchain = toolchainOf(evidence, group);
  const shifted = shifts.flatMap(({ rules }) => rules);
  const sources = uniq(shifts.map(({ from }) => from));
  const targets = changesOf(uniq(shifts.map(({ to }) => to)), 'rules');
  const keepsAll = sources.every(
    ({ action, before }) => action === 'delete' && rulesWithout(before?.rules ?? [], shifted).length === 0,
  );
  if (!keepsAll || targets.some(({ action }) => action !== 'create')) return [inTwoSteps];

  const described = evidence.live.groups?.find(({ id }) => id === group.id)?.rules ?? [];
  const live = [...sharedRules(described, shifted), ...rulesWithout(shifted, described)];
  const forget = forgetCode(
    sources.map(({ address }) => address),
    toolchain,
  );
  return [
    { text: 'Have Terraform forget the old address without revoking its rules.', code: forget },
    ...targets.flatMap(({ address, after }) => adoptionSteps(address, after?.rules ?? [], live, toolchain)),
  ];
}

const inTwoSteps = {
  text: 'Apply in two steps: first remove the rule from its old address, then add it at the new one. It is closed in between.',
};

const isPlainMove = ({ from: { before }, to: { after } }: Shift): boolean =>
  after?.kind === 'rules' && after.type === before?.type && sameRules(before.rules, after.rules);

/** How to make the same shifts in the state alone, so that nothing is revoked. */
export function shiftSteps(evidence: Evidence, group: Group, shifts: Shift[]): FixStep[] {
  const [plain, other] = partition(shifts, isPlainMove);
  const moves = plain.map(({ from, to }) => ({
    from: from.address,
    to: to.address,
    type: to.after?.type ?? '',
    fromStays: from.action !== 'delete',
    toIsTaken: to.action !== 'create',
  }));
  const counted = shifts.some(({ from }) => /\[\d+\]$/.test(from.address));
  return [
    ...(moves.length > 0 ? [moveStep(moves, toolchainOf(evidence, group))] : []),
    ...(other.length > 0 ? forgetAndImport(evidence, group, other) : []),
    ...(counted ? [{ text: 'Key the rules with for_each, so that an edit to the list moves no other rule.' }] : []),
  ];
}
