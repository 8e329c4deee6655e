import { changesByAddress } from '../evidence/ownership.ts';
import { sameEntries } from '../model/entry.ts';
import { isEdit } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import type { Effect, Plan } from '../model/plan.ts';
import type { Forecast, Offer } from './offer.ts';

const weights = { 'no-op': 0, update: 1, create: 2, replace: 2, forget: 2, delete: 2 };
const removes = ({ action }: Effect): boolean => ['replace', 'delete', 'forget'].includes(action);

/** An update in place, such as of tags after an import, takes nothing away. */
function contradicts(
  { address, action, entries }: Forecast,
  effect: Effect | undefined,
  plan: Plan,
): string | undefined {
  const actual = effect?.action ?? 'no-op';
  if (actual !== action && weights[actual] + weights[action] > 1)
    return `it has ${actual} for ${address}, not ${action}`;
  const { after } = changesByAddress(plan).get(address) ?? {};
  const asked = after && 'entries' in after ? after.entries : undefined;
  return entries && asked && !sameEntries(entries, asked) ? `${address} would ask for something else` : undefined;
}

/** Where the plan that Terraform makes of the edited source is not what the fixes forecast. */
export function surprisesIn(plan: Plan, effects: Effect[], earlier: Effect[], offers: Offer[]): string[] {
  const forecasts = new Map(offers.flatMap(({ forecast = [] }) => forecast).map((one) => [one.address, one]));
  const edited = new Set(offers.flatMap(({ steps }) => steps.flatMap((step) => (isEdit(step) && step.address) || [])));
  const [now, then] = [effects, earlier].map((all) => new Map(all.map((one) => [one.address, one])));
  // An instance is moved aside to be forgotten.
  for (const one of effects) if (one.action === 'forget' && one.movedFrom) now?.set(one.movedFrom, one);
  const [nowByType, thenByType] = [effects, earlier].map((all) => indexBy(all, ({ type }) => [type]));
  const agree = (one: Effect, other: Effect): boolean =>
    one.changed.every((name) => (other.values.get(name) ?? one.values.get(name)) === one.values.get(name));
  const isForeseen = ({ address, movedFrom = address }: Effect): boolean =>
    [address, movedFrom].some((one) => forecasts.has(one) || edited.has(one));

  /** Any other resource may do no more than it did before, though a list's order may have put that at another index. */
  function isAsBefore(effect: Effect): boolean {
    const before = [then?.get(effect.address), then?.get(effect.movedFrom ?? '')].flatMap((one) => one ?? []);
    if (removes(effect) && !before.some(removes)) return false;
    const isLike = (other: Effect): boolean =>
      other.action !== 'no-op' && other.values.size > 0 && agree(effect, other);
    return effect.values.size === 0 || before.some(isLike) || (thenByType?.get(effect.type) ?? []).some(isLike);
  }
  const isLost = (effect: Effect): boolean =>
    effect.action === 'create' &&
    !now?.has(effect.address) &&
    !nowByType?.get(effect.type)?.some((other) => agree(effect, other));

  return [
    ...[...forecasts.values()].flatMap((one) => contradicts(one, now?.get(one.address), plan) ?? []),
    ...effects.flatMap((one) =>
      one.action === 'no-op' || isForeseen(one) || isAsBefore(one) ? [] : `${one.address} would change too`,
    ),
    ...earlier.flatMap((one) => (!isForeseen(one) && isLost(one) ? `${one.address} would no longer be made` : [])),
  ];
}
