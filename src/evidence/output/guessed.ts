import { partition } from 'es-toolkit';
import { entriesRead, families, isDuplicateIn, kindAt } from '../../families/index.ts';
import { earlierForms } from '../../families/rule/legacy-id.ts';
import { typeOf } from '../../model/address.ts';
import { inSlotsOf } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/output.ts';
import type { Draft } from './applied.ts';
import { ruleCall } from './passed.ts';

type Destroy = Operation & { endsAt: number };

/** The id of an `aws_security_group_rule` follows from its rules, which a request that failed may ask for again. */
function knownById(destroys: Destroy[], failed: Draft[]): Draft[] {
  const ids = new Set(destroys.map(({ id }) => id));
  const requests = ids.size > 0 ? failed.filter(({ action }) => action === 'authorize').reverse() : [];
  const forms = new Map(requests.flatMap(({ rules = [] }) => earlierForms(rules).filter(([id]) => ids.has(id))));
  return destroys.flatMap(({ id = '', endsAt, address }) => ruleCall('revoke', forms.get(id) ?? [], endsAt, address));
}

/** What a create ran into, and is gone now, was taken by a destroy of its type. Of several, nothing tells which. */
function knownByRace(destroys: Destroy[], failed: Draft[], live: Live): Draft[] {
  const lastFirst = destroys.toSorted((a, b) => b.endsAt - a.endsAt);
  const byType = indexBy(lastFirst, ({ address }) => [typeOf(address)]);
  return failed.flatMap(({ action, resource, address: failing = '', rules = [], entry, failure }) => {
    const [last, another] = byType.get(typeOf(failing)) ?? [];
    const family = families.find(({ declaredBy }) => declaredBy.claim === kindAt(failing));
    if (!last || !family || action !== family.writes.add || !isDuplicateIn(family, { error: failure })) return [];
    const there = entriesRead(family, live, resource);
    if (!there || inSlotsOf(there, entry ? [entry] : rules).length > 0) return [];
    const [at, address] = [last.endsAt, another ? undefined : last.address];
    return entry
      ? { action: family.writes.remove, resource, entry, at, address }
      : ruleCall('revoke', rules, at, address);
  });
}

/** Without the plan, only the calls that failed show what the destroys of an apply have taken. */
export function guessedRemovals(operations: Operation[], failed: Draft[], live: Live): Draft[] {
  const destroys = operations.filter((one): one is Destroy => one.verb === 'destroy' && one.endsAt !== undefined);
  const [byId, others] = partition(destroys, ({ id = '' }) => id.startsWith('sgrule-'));
  return [...knownById(byId, failed), ...knownByRace(others, failed, live)];
}
