import type { Family } from '../../families/family.ts';
import { stopsTheApply } from '../../families/rule/calls.ts';
import { rules } from '../../families/rule/index.ts';
import { hasSlots } from '../../families/slots.ts';
import { rulesOf, succeeded } from '../../model/call.ts';
import type { Claim, Holder } from '../../model/declaration.ts';
import { type Entry, entriesWithout } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Slotted } from '../../model/network.ts';
import type { Change } from '../../model/plan.ts';
import type { Rule } from '../../model/rule.ts';
import { type Limits, plannedGroup } from './planned-group.ts';
import { applyTo } from './provider.ts';
import { applyToSlots } from './slots.ts';

/** One call of an apply. What it adds and what it removes take effect together. */
export interface Write {
  adds: Entry[];
  removes: Entry[];
}

type EntryChange = Change<Claim<Entry> | Holder<Entry>>;

/** What the provider does for one resource while `present` is live, and the error at which it stops. */
export function writesOf(
  family: Family,
  id: string,
  change: EntryChange,
  present: Entry[],
  limits: Limits,
): { writes: Write[]; error?: string } {
  const [had = [], wants = []] = [change.before?.entries, change.after?.entries];
  if (hasSlots(family)) {
    const refusal =
      change.action === 'update' &&
      change.kind === family.declaredBy.claim &&
      family.slots.refusalOf?.(had as Slotted[], wants as Slotted[], change.after?.state.toolchain);
    if (refusal) return { writes: [], error: refusal };
    const { calls } = applyToSlots(family, id, present as Slotted[], [change as Change], limits);
    // The two halves of a replacement are one call.
    const writes = Array.from(indexBy(calls.filter(succeeded), (call) => [call.id]).values(), (halves) => {
      const of = (verb: 'add' | 'remove') =>
        halves.flatMap(({ action, entry }) => (action === family.writes[verb] ? entry : []));
      return { adds: of('add'), removes: of('remove') };
    });
    return { writes, error: calls.find(({ error }) => error)?.error?.code };
  }
  if (family !== (rules as Family)) {
    const isUpdate = change.action === 'update';
    const writes = [
      { adds: [], removes: isUpdate ? entriesWithout(had, wants) : had },
      { adds: isUpdate ? entriesWithout(wants, had) : wants, removes: [] },
    ];
    return { writes: change.createFirst ? writes.reverse() : writes };
  }
  const group = plannedGroup(id, present as Rule[], (change.after ?? change.before)?.state.toolchain, limits);
  applyTo(id, group, [change as Change]);
  const writes = group.calls.flatMap((call): Write[] => {
    if (call.error) return [];
    if (call.action === 'modify-rules') return [{ adds: wants, removes: entriesWithout(had, wants) }];
    const verb = call.action === 'revoke' ? 'removes' : call.action === 'authorize' && 'adds';
    return verb ? [{ adds: [], removes: [], [verb]: rulesOf(call) }] : [];
  });
  return { writes, error: group.calls.find(stopsTheApply)?.error?.code };
}
