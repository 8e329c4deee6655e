import { dirname } from 'node:path';
import { uniqBy } from 'es-toolkit';
import type { Scope } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Account, Live } from '../../model/live.ts';
import { type Descriptions, idKeys, type Kind, kinds, scopeOf } from './descriptions.ts';
import { readSnapshotFiles, type SnapshotFile } from './snapshot-file.ts';
import { toLive } from './to-live.ts';

export type Snapshot = Account & Scope;

const keyOf = ({ account, region }: Scope): string => `${account} ${region}`;
const agree = (a: string | undefined, b: string | undefined): boolean => !a || !b || a === b;
const fits = (a: Scope, b: Scope): boolean => agree(a.account, b.account) && agree(a.region, b.region);
const fullness = ({ account, region }: Scope): number => (region ? 2 : 0) + (account ? 1 : 0);
const toSnapshot = (live: Live): Snapshot => ({
  account: live.account,
  region: live.region,
  settled: true,
  read: async () => live,
});

function ownScope(file: SnapshotFile): Scope {
  const { tfmedic: header, RouteTables, NetworkAcls, ...described } = file.content;
  // In a shared VPC a table belongs to another account, so its owner sets no file apart.
  return header ? { account: header.account, region: header.region } : scopeOf(described);
}

/** Some answers name no account or region. Such a file goes with the others, or else with those in its folder. */
function splitByScope(files: SnapshotFile[]): { scope: Scope; files: SnapshotFile[] }[] {
  const scoped = files.map((file) => ({ file, scope: ownScope(file) }));
  const placed = scoped.map(({ file, scope }) => {
    const fitting = scoped.filter((other) => (other.scope.account ?? other.scope.region) && fits(other.scope, scope));
    const beside = fitting.filter((other) => dirname(other.file.name) === dirname(file.name));
    const near = (beside.length > 0 ? beside : fitting).map((other) => other.scope);
    const most = Math.max(...near.map(fullness));
    const [only, another] = uniqBy(
      near.filter((other) => fullness(other) === most),
      keyOf,
    );
    return { file, scope: only && !another && most > fullness(scope) ? only : scope };
  });
  return [...indexBy(placed, ({ scope }) => [keyOf(scope)]).values()].map((same) => ({
    scope: same[0]?.scope ?? {},
    files: same.map(({ file }) => file),
  }));
}

/** Files may be pages of one answer, or overlap. */
function mergeKind(files: SnapshotFile[], kind: Kind): unknown[] | undefined {
  const holding = files.filter(({ content }) => content[kind]);
  const [first] = holding;
  if (first && holding.every(({ content }) => content.NextToken)) {
    throw new InputError(
      `${first.name} holds only a part of the answer. Save it again, without --max-items or --no-paginate`,
    );
  }
  if (holding.length <= 1) return first?.content[kind];
  const items = holding.flatMap(({ content }): object[] => content[kind] ?? []);
  return uniqBy(items, (item) => Reflect.get(item, idKeys[kind]));
}

/** One snapshot for each account and region that these files and folders describe. */
export async function readSnapshots(paths: string[]): Promise<Snapshot[]> {
  const all = (await Promise.all([...new Set(paths)].map(readSnapshotFiles))).flat();
  return splitByScope(all).map(({ scope, files }) => {
    const described: Descriptions = Object.fromEntries(kinds.map((kind) => [kind, mergeKind(files, kind)]));
    return toSnapshot(toLive(described, { ...scope, account: scope.account ?? scopeOf(described).account }));
  });
}

/** What the snapshots know of one account and region. Of one that they do not cover, every kind is unknown. */
export function snapshotOf(snapshots: Snapshot[], scope: Scope): Snapshot {
  const fitting = snapshots.filter((snapshot) => fits(snapshot, scope));
  if (fitting.length > 1) {
    const names = fitting
      .map(({ account, region }) => `${account ?? 'no account'} ${region ?? 'no region'}`)
      .join(', ');
    throw new InputError(`The snapshots cover several accounts or regions (${names}). Give only the one to use`);
  }
  return fitting[0] ?? toSnapshot(scope);
}
