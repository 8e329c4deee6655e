import { pastQuota } from '../../families/family.ts';
import { ownEntries } from '../../families/index.ts';
import type { SlotFamily } from '../../families/slots.ts';
import type { Caller, SlotCall } from '../../model/call.ts';
import type { Declaration } from '../../model/declaration.ts';
import { entriesWithout, outsideSlotsOf } from '../../model/entry.ts';
import type { Slotted } from '../../model/network.ts';
import { type Change, destroys } from '../../model/plan.ts';
import { second } from '../../model/time.ts';
import { has, type Toolchain } from '../../model/toolchain.ts';
import type { Limits } from './planned-group.ts';

/** EC2's side of one parent during a forecast. Each call is recorded, and an add says whether it passed. */
function plannedParent(
  family: SlotFamily,
  id: string,
  initial: Slotted[],
  toolchain: Toolchain | undefined,
  limits: Limits,
) {
  const { writes, onDuplicate, quota } = family;
  const held = new Map(initial.toReversed().map((entry) => [entry.slot, entry]));
  const calls: SlotCall[] = [];
  const caller: Caller = { kind: 'terraform', name: 'Terraform', principal: 'plan', session: 'plan', toolchain };
  const limit = quota?.limit?.of(limits.ruleQuota);
  const next = (address: string) =>
    ({
      id: `${id} ${writes.add} ${calls.length}`,
      time: calls.length * second,
      resource: id,
      caller,
      address,
      planned: true,
    }) as const;

  function refusal(entry: Slotted, looksFirst: boolean): string | undefined {
    const occupant = held.get(entry.slot);
    if (occupant) return occupant.key !== entry.key || looksFirst ? onDuplicate.code : undefined;
    const isOver =
      quota &&
      limit &&
      held.size >= limit &&
      pastQuota(quota.usageOf([...held.values(), entry]), quota.usageOf(initial), limit)[0];
    return isOver ? quota.code : undefined;
  }

  return {
    held,
    calls,
    remove(address: string, { slot }: Slotted): void {
      const entry = held.get(slot);
      if (entry && entry.origin !== 'fixed' && held.delete(slot))
        calls.push({ ...next(address), action: writes.remove, entry });
    },
    add(address: string, entry: Slotted, looksFirst = false): boolean {
      const code = refusal(entry, looksFirst);
      calls.push({ ...next(address), action: writes.add, entry, error: code ? { code, message: '' } : undefined });
      if (!code) held.set(entry.slot, entry);
      return !code;
    },
    replace(address: string, entry: Slotted): true {
      const [call, was] = [{ ...next(address), isReplace: true }, held.get(entry.slot)];
      if (was && was.key !== entry.key) calls.push({ ...call, action: writes.remove, entry: was });
      calls.push({ ...call, action: writes.add, entry });
      held.set(entry.slot, { ...entry, origin: was?.origin });
      return true;
    },
  };
}

type PlannedParent = ReturnType<typeof plannedParent>;

/** Each list by itself, and no rollback. Adopting a default parent empties it first. */
function updateInline(family: SlotFamily, parent: PlannedParent, { address, action, before, after }: Change): void {
  if (!after || !('inline' in after) || after.kind !== family.declaredBy.holder) return;
  const { adoption, replacesInPlace } = family.slots;
  const isAdopted = after.type === adoption?.type && before?.resource !== after.resource && action !== 'no-op';
  for (const entry of isAdopted ? [...parent.held.values()] : []) parent.remove(address, entry);
  const addsFirst = replacesInPlace && !has(after.state.toolchain, 'deletesInlineRoutesFirst');
  for (const argument of family.inlineArguments.filter((name) => after.inline.includes(name))) {
    const listedBy = (owner?: Declaration): Slotted[] =>
      ownEntries(family, owner).filter((entry) => family.argumentOf(entry) === argument);
    const [had, wanted] = [listedBy(before?.resource === after.resource ? before : undefined), listedBy(after)];
    const [dropped, added] = [entriesWithout(had, wanted), entriesWithout(wanted, had)];
    const isChanged = (entry: Slotted): boolean =>
      (addsFirst && outsideSlotsOf([entry], dropped).length === 0) || parent.held.get(entry.slot)?.origin === 'fixed';
    for (const entry of addsFirst ? [] : dropped) parent.remove(address, entry);
    if (!added.every((entry) => (isChanged(entry) ? parent.replace(address, entry) : parent.add(address, entry))))
      return;
    for (const entry of addsFirst ? outsideSlotsOf(dropped, added) : []) parent.remove(address, entry);
  }
}

/**
 * Plays a plan's changes to one parent in the provider's order. Where Terraform leaves the order open, destroys come
 * first. `declared` are the standalone resources that the state then has.
 */
export function applyToSlots(
  family: SlotFamily,
  id: string,
  initial: Slotted[],
  changes: Change[],
  limits: Limits,
): { calls: SlotCall[]; entries: Slotted[]; declared: Declaration[] } {
  const toolchain = (changes[0]?.after ?? changes[0]?.before)?.state.toolchain;
  const parent = plannedParent(family, id, initial, toolchain, limits);
  const looksFirst = family.slots.looksFirst && !has(toolchain, 'addsWithoutLooking');
  const claims = changes.filter(({ kind }) => kind === family.declaredBy.claim);
  const destroyed = claims.filter((change) => change.before?.resource === id && destroys(change));
  function destroy({ address, before }: Change): void {
    for (const entry of ownEntries(family, before)) parent.remove(address, entry);
  }
  const create = ({ address, action, after }: Change): boolean =>
    action === 'no-op' ||
    ownEntries(family, after).every((entry) =>
      action === 'update' ? parent.replace(address, entry) : parent.add(address, entry, looksFirst),
    );

  destroyed.filter(({ createFirst }) => !createFirst).forEach(destroy);
  for (const change of changes) if (change.after?.resource === id) updateInline(family, parent, change);
  const wanted = claims.filter(({ after }) => after?.resource === id);
  const failed = new Set(wanted.filter((change) => !create(change)));
  destroyed.filter((change) => change.createFirst && !failed.has(change)).forEach(destroy);
  const declared = wanted.flatMap(
    (change) => (failed.has(change) ? change.createFirst && change.before : change.after) || [],
  );
  return { calls: parent.calls, entries: [...parent.held.values()], declared };
}
