import { isEqual } from 'es-toolkit';
import { allDeclarations, declarationsOf, type States } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { legacyRuleType, type Rule } from '../model/rule.ts';
import { digest } from '../model/stand-in.ts';
import { day } from '../model/time.ts';
import type { Store } from '../store/store.ts';

/** A state's rules as last seen, and before that: the guard may look between an apply and its repair. */
type Seen = [latest: string[], before: string[]];

const partition = 'declared-rules';

export function markOf(address: string, { key }: Rule): string {
  return digest(`${address} ${key}`);
}

/** A leftover is in no state, so only an earlier one can show whose it was. Only one resource type leaves any. */
export async function rememberStates(store: Store, states: States): Promise<void> {
  const owners = declarationsOf(allDeclarations(states), 'rules').filter(({ type }) => type === legacyRuleType);
  const seen = new Map((await store.list<Seen>(partition)).map(({ key, value }) => [key, value]));
  for (const [key, declared] of indexBy(owners, ({ state }) => [state.name])) {
    const marks = declared.flatMap(({ address, entries: rules }) => rules.map((rule) => markOf(address, rule)));
    const [latest = []] = seen.get(key) ?? [];
    if (!isEqual(marks, latest))
      await store.put<Seen>({ partition, key }, [marks, latest], { expiresAt: Date.now() + 30 * day });
  }
}

export async function declaredEarlier(store: Store, owners: Finding['owners']): Promise<string[]> {
  const seen = await Promise.all(owners.map(({ state }) => store.get<Seen>({ partition, key: state })));
  return seen.flatMap((item) => item?.value.flat() ?? []);
}
