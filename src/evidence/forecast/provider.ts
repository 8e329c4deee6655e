import { differenceBy, uniqBy } from 'es-toolkit';
import { stopsTheApply } from '../../families/rule/calls.ts';
import type { DeclaredGroup, DeclaredRules } from '../../model/declaration.ts';
import { type Change, changesOf, destroys } from '../../model/plan.ts';
import { legacyRuleType, type Rule, toRule, writtenPeer } from '../../model/rule.ts';
import type { PlannedGroup } from './planned-group.ts';

type RuleChange = Change<DeclaredRules>;

/** The provider compares inline rules as written, descriptions included. */
const asWritten = (rule: Rule): string =>
  `${rule.key} ${rule.peerKind === 'group' ? '' : writtenPeer(rule)} ${rule.description}`;

/** Ingress, then egress; a revoke, then an authorize; and no rollback. */
function updateInline(group: PlannedGroup, { address, before, after }: Change<DeclaredGroup>): void {
  for (const direction of after?.inline.toSorted().reverse() ?? []) {
    const inDirection = (rules: Rule[] = []): Rule[] =>
      uniqBy(
        rules.filter((rule) => rule.direction === direction && rule.peerKind !== 'none'),
        asWritten,
      );
    const had = inDirection(before?.resource === after?.resource ? before?.entries : []);
    const wanted = inDirection(after?.entries);
    const dropped = differenceBy(had, wanted, asWritten).filter((rule) => group.rules.has(rule.key));
    const added = differenceBy(wanted, had, asWritten);
    if (dropped.length > 0) group.revoke(address, dropped);
    if (added.length > 0 && !group.add('authorize', address, added)) return;
  }
}

/** When it replaces an `aws_security_group_rule`, the provider revokes the old rule under the new protocol. */
function revokedFor({ before, after, createFirst }: RuleChange): Rule[] | undefined {
  const protocol = after?.entries[0]?.protocol;
  if (before?.type !== legacyRuleType || createFirst || !protocol || protocol === before.entries[0]?.protocol)
    return undefined;
  return before.entries.map((rule) => toRule({ ...rule, ...rule.written, protocol, id: undefined }));
}

/** False when the apply stops at this resource. */
function destroy(group: PlannedGroup, change: RuleChange): boolean {
  const { address, before } = change;
  const mistaken = revokedFor(change);
  if (!mistaken) {
    const live = before?.entries.filter((rule) => group.rules.has(rule.key)) ?? [];
    return live.length === 0 || group.revoke(address, live);
  }
  return group.revoke(address, mistaken) || !group.calls.slice(-1).some(stopsTheApply);
}

function create(group: PlannedGroup, { address, action, after, changed }: RuleChange): boolean {
  const rules = after?.entries ?? [];
  if (rules.length === 0 || action === 'no-op') return true;
  if (action !== 'update') return group.add('authorize', address, rules);
  if (after?.type === legacyRuleType) return !changed.includes('description') || group.setDescription(address, rules);
  return group.add('modify-rules', address, rules);
}

/**
 * Plays a plan's changes to one group in the provider's order, and returns the rule resources that the state then has.
 * Where Terraform leaves the order open, destroys come first.
 */
export function applyTo(id: string, group: PlannedGroup, changes: Change[]): DeclaredRules[] {
  const ruleChanges = changesOf(changes, 'rules');
  const old = ruleChanges.filter(({ before }) => before?.resource === id);
  const destroyed = old.filter(destroys);
  const stuck = new Set(destroyed.filter((change) => !change.createFirst && !destroy(group, change)));

  for (const change of changesOf(changes, 'group')) if (change.after?.resource === id) updateInline(group, change);

  // The per-rule resources change in place, so what they held is free for the new values.
  const modified = old.filter(({ action, before }) => action === 'update' && before?.type !== legacyRuleType);
  for (const rule of modified.flatMap(({ before }) => before?.entries ?? [])) group.rules.delete(rule.key);

  const wanted = ruleChanges.filter((change) => change.after?.resource === id && !stuck.has(change));
  const failed = new Set(wanted.filter((change) => !create(group, change)));
  for (const change of destroyed) if (change.createFirst && !failed.has(change)) destroy(group, change);

  const kept = old.filter(
    (change) => stuck.has(change) || (failed.has(change) && (change.createFirst || change.action === 'update')),
  );
  return [
    ...kept.flatMap(({ before, createFirst }) => (before ? { ...before, createBeforeDestroy: createFirst } : [])),
    ...wanted.flatMap((change) => (failed.has(change) ? [] : (change.after ?? []))),
  ];
}
