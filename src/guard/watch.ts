import { memoize, sortBy } from 'es-toolkit';
import { version } from '../../package.json';
import type { Config } from '../config/config.ts';
import { holdsAt } from '../config/suppress.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live, Needs } from '../model/live.ts';
import { remembered } from '../model/remembered.ts';
import { digest } from '../model/stand-in.ts';
import { historyExpiry } from '../store/history.ts';
import type { Item, Store } from '../store/store.ts';
import type { Holder } from './state-index.ts';

/** What the last look at a history rested on. It is small, so that a sweep can tell what has changed from it alone. */
export interface Watch {
  /** The ids of its open findings. */
  findings: string[];
  /** What it asked of the states, and of the account. */
  marks: string[];
  needs: Needs;
  /** A digest of their answers. Absent once newer calls have outdated it. */
  answers?: string;
  lookedAt: number;
  /** When it gets a look although nothing has changed. */
  until?: number;
  /** The states that matter to it and cannot be read. */
  lost?: { states: string[]; since: number };
}

const partition = 'watches';

export const listWatches = (store: Store): Promise<Item<Watch>[]> => store.list(partition);

export async function getWatch(store: Store, history: string): Promise<Watch | undefined> {
  return (await store.get<Watch>({ partition, key: history }))?.value;
}

export async function saveWatch(store: Store, history: string, watch: Watch): Promise<void> {
  const expiresAt = watch.findings.length > 0 ? undefined : historyExpiry();
  await store.put({ partition, key: history }, watch, { expiresAt });
}

const digestOfConfig = remembered((config: Config) => digest(JSON.stringify([version, config])));

/** Changes with the release, with the configuration, and when a suppression runs out. */
export function editionOf(config: Config, now: number): string {
  return `${digestOfConfig(config)} ${config.suppress.filter((one) => holdsAt(one, now)).length}`;
}

const digestOfAll = (items: object[]): string =>
  digest(
    items
      .map((item) => JSON.stringify(item))
      .sort()
      .join(),
  );

/** A shared read has more than one history asked for, and rule ids only for some groups. */
const partsOf = remembered(({ groups = [], vpns = [], interfaces = [], ...others }: Live) => {
  const sorted = groups.map((group) => ({ ...group, rules: sortBy(group.rules, ['key']) }));
  const lists = [others.tables, others.acls, others.prefixLists, others.gateways].map((list) => list ?? []);
  const byId = indexBy<{ id: string }>([...sorted, ...lists.flat()], ({ id }) => [id]);
  const byGroup = indexBy(interfaces, (one) => one.groups);
  const withoutIds = () => sorted.map((group) => ({ ...group, rules: group.rules.map(({ key }) => key) }));
  return memoize((part: string): string => {
    const [need, id = ''] = part.split(' ');
    if (need === 'everyTable') return digestOfAll(others.subnets ?? []);
    if (need === 'everyGroup') return digestOfAll(withoutIds());
    return digestOfAll(need === 'vpns' ? vpns : ((need === 'interfacesOf' ? byGroup : byId).get(id) ?? []));
  });
});

/** Without an open finding, only a state that comes into sight can show something new in old calls. */
export function answersTo({ findings, needs }: Watch, holders: Holder[], live: Live, config: Config): string {
  if (findings.length === 0)
    return digestOfAll(holders.filter((holder) => holder.version).map(({ name }) => ({ name })));
  const parts = Object.entries(needs).flatMap(([need, ids]) =>
    Array.isArray(ids) ? ids.map((id) => `${need} ${id}`) : need,
  );
  return digest(JSON.stringify([digestOfConfig(config), holders, parts.map(partsOf(live))]));
}
