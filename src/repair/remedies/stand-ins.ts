import type { Group } from '../../evidence/evidence.ts';
import { currentEntries } from '../../evidence/history.ts';
import { ownersOf } from '../../evidence/ownership.ts';
import { type Cover, coversOn, fateOf, hasOutstayed } from '../../evidence/stand-ins.ts';
import { rulesOf } from '../../model/call.ts';
import { rulesDeclaredBy } from '../../model/declaration.ts';
import { entriesWithout, includesEntry, sharedEntries } from '../../model/entry.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import { digest, type Until } from '../../model/stand-in.ts';
import { covers, split } from '../../model/traffic.ts';
import type { Look } from '../context.ts';
import { type Repair, stepsSent } from '../journal.ts';
import { ruleSteps, rulesIn } from '../step.ts';
import { allOf, type Measure } from './decision.ts';

/*
 * No lock is needed, because rules are revoked by id and each gives way only to a later one: a rule to the stand-ins
 * that name its id, and those to the same rule under another id. So the last of them is never revoked.
 */

export const howStandInsGo = 'After the apply, the guard or a second `tfmedic repair` removes the stand-ins.';

export function isCoveredByItsOwn(group: Group, rule: Rule): boolean {
  const own = coversOn(group).filter(({ original }) => original.id && original.id === rule.id);
  return covers(
    own.flatMap(({ standIns }) => standIns),
    rule,
  );
}

/** A rule that is to be dropped waits for another of the same request, since a request passes or fails whole. */
export function untilRequested(original: Rule, originals: Rule[], requested: Rule[], live: Rule[]): Until {
  const [awaited = original] = includesEntry(requested, original)
    ? []
    : [...sharedEntries(requested, originals), ...entriesWithout(requested, live)];
  return { rule: digest(awaited.key) };
}

/** Each rule's parts, or undefined where it has none. No part is a rule that is live, declared or was ever requested. */
export function partsOf(rules: Rule[], group: Group): Map<Rule, Rule[] | undefined> {
  const known = [
    ...rules,
    ...currentEntries(group),
    ...rulesDeclaredBy(group.declared),
    ...group.calls.filter(({ caller }) => caller.kind !== 'guard').flatMap(rulesOf),
  ];
  const taken = new Set(known.map((rule) => rule.key));
  return new Map(
    rules.map((rule) => {
      const parts = split(rule, taken);
      for (const part of parts ?? []) taken.add(part.key);
      return [rule, parts];
    }),
  );
}

/** The stand-ins that a repair made, or that another run had made for a rule that it revoked. */
export function coversOf(repair: Repair, look: Look): Cover[] {
  const revoked = rulesIn(stepsSent(repair), 'revoke').map(({ id }) => id);
  const owner = repair.oldOwner && digest(repair.oldOwner.address);
  return coversOn(look.group(repair.resource.id))
    .filter((cover) => cover.repair === repair.id || (cover.original.id && revoked.includes(cover.original.id)))
    .map((cover) => ({ ...cover, owner: cover.owner ?? owner }));
}

/** Whether a resource other than the one that is being replaced declares the original. */
export function isImported(group: Group, { original, owner }: Cover): boolean {
  return ownersOf(group, [original]).some(({ address }) => digest(address) !== owner);
}

function removal(some: Cover[], text: string, risks: string[]): Measure[] {
  const standIns = some.flatMap((cover) => cover.standIns);
  return standIns.length > 0 ? [{ steps: ruleSteps('revoke', standIns), text, risks }] : [];
}

/** The last phase of a hand-over or a restore. A stand-in that Terraform has adopted is Terraform's. */
export function removeStandIns(repair: Repair, look: Look): Measure[] {
  const group = look.group(repair.resource.id);
  const judged = coversOf(repair, look)
    .filter(({ standIns }) => ownersOf(group, standIns).length === 0)
    .map((cover) => ({ ...cover, fate: fateOf(group, cover, look.readAt) }));
  const done = judged.filter(({ fate }) => fate === 'replaced' || fate === 'dropped');
  const unclaimed = judged.filter(({ fate }) => fate === 'unclaimed');
  const closed = judged.filter(({ fate }) => fate === 'closed');
  const spare = judged.filter(
    (cover) => cover.fate === 'beside' && (isImported(group, cover) || hasOutstayed(cover, look.readAt)),
  );
  const rules = (some: Cover[]): string =>
    describeRules(
      some.map(({ original }) => original),
      6,
    );
  const dropped = done.filter(({ fate }) => fate === 'dropped');
  const closes = dropped.length > 0 && `That closes ${rules(dropped)}, which Terraform has dropped.`;
  return [
    ...removal(done, allOf('Removes the stand-ins that are no longer needed.', closes).join(' '), []),
    ...removal(unclaimed, `Removes the stand-ins for ${rules(unclaimed)}, which no state that was read declares.`, [
      `It closes ${rules(unclaimed)}. Neither the events nor a state show that Terraform has dropped it, so make sure that a new plan is empty.`,
    ]),
    ...removal(closed, `Removes the stand-ins for ${rules(closed)}, which someone has revoked outside Terraform.`, [
      `It closes ${rules(closed)}, which Terraform may still want.`,
    ]),
    ...removal(spare, `Removes the stand-ins for ${rules(spare)}, which is still live itself.`, [
      'A repair that is still running elsewhere may be about to revoke that rule, and would then leave none.',
    ]),
  ];
}
