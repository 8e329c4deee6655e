import type { Finding } from '../model/finding.ts';
import type { Tags } from '../model/rule.ts';
import { day, hour } from '../model/time.ts';
import { update } from '../store/store.ts';
import type { Look, RepairContext } from './context.ts';
import type { Repair } from './journal.ts';
import { firstOf } from './remedies/decision.ts';

export const isTaggedForRepair = (live?: { tags: Tags }): boolean => live?.tags['tfmedic:repair'] === 'auto';

const mostRepeatsInADay = 3;
const mostRepairsInAnHour = 10;

/** Why this run may not write to the resource. For the guard, IAM says the same. */
export function lackOfRight({ actor, config }: RepairContext, { subject }: Look): string | undefined {
  if (actor === 'person') return undefined;
  return firstOf(
    (actor === 'preview' || config.repair.mode !== 'auto') && 'Nothing was changed.',
    !isTaggedForRepair(subject.live) && 'The resource is not tagged tfmedic:repair=auto.',
  );
}

/** Why the guard may not start a repair by itself, whatever its steps. */
export function lackOfTrust({ id, confidence }: Finding, earlier: Repair[]): string | undefined {
  const repeats = earlier.filter(
    ({ automatic, finding, startedAt }) => automatic && finding?.id === id && Date.now() - startedAt < day,
  );
  return firstOf(
    confidence !== 'certain' && `The finding is only ${confidence}.`,
    repeats.length >= mostRepeatsInADay &&
      `The guard has made this repair ${repeats.length} times in a day, and has stopped: something keeps undoing it.`,
  );
}

/** Takes one of the hour's automatic repairs, or says that there is none left. Atomic, as a storm runs many at once. */
export async function lackOfTurn({ store }: RepairContext, repair: string): Promise<string | undefined> {
  const turns = await update<Record<string, number>>(store, { partition: 'repair-pace', key: 'hour' }, (known = {}) => {
    const recent = Object.entries(known).filter(([, at]) => Date.now() - at < hour);
    return Object.fromEntries(recent.length < mostRepairsInAnHour ? [...recent, [repair, Date.now()]] : recent);
  });
  return turns?.value[repair]
    ? undefined
    : `The guard has made ${mostRepairsInAnHour} repairs in an hour, which is its limit.`;
}
