import { uniq } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { holdersOf, liveEntries, ownershipOf } from '../../evidence/ownership.ts';
import type { Family } from '../../families/family.ts';
import type { Entry } from '../../model/entry.ts';
import { entriesOf, type Finding } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';

interface Mention {
  item: Entry;
  address: string;
  /** False in a holder's state, which lists whatever the last refresh saw, whoever made it. */
  declared: boolean;
}

interface Sides {
  claims: Mention[];
  live?: Entry;
}

export interface Row extends Sides {
  match: 'Declared twice' | 'Not declared' | 'Not live' | 'Last refresh' | "AWS's own" | 'Match' | 'Unknown';
  differs: boolean;
  /** A finding is about it. */
  concerned: boolean;
}

interface Known {
  statesKnown: boolean;
  liveKnown: boolean;
}

export interface Comparison extends Known {
  /** Those that findings are about come first, then those that differ. */
  rows: Row[];
  family: Family;
}

function matchOf({ claims, live }: Sides, { statesKnown, liveKnown }: Known): Row['match'] {
  const owners = claims.filter(({ declared }) => declared).length;
  if (owners > 1) return 'Declared twice';
  if (!liveKnown || (claims.length === 0 && !statesKnown)) return 'Unknown';
  if (claims.length === 0) return live?.origin ? "AWS's own" : 'Not declared';
  if (owners === 0) return 'Last refresh';
  return live ? 'Match' : 'Not live';
}

const differences = new Set<Row['match']>(['Declared twice', 'Not declared', 'Not live']);
const weightOf = ({ concerned, differs }: Row): number => (concerned ? 2 : 0) + (differs ? 1 : 0);

export function compare(parent: Parent, findings: Finding[], { states }: Evidence): Comparison {
  const mentions = (address: string, entries: Entry[], isDeclared: (entry: Entry) => boolean): Mention[] =>
    entries.map((item) => ({ item, address, declared: isDeclared(item) }));
  const claims = [
    ...ownershipOf(parent).standalone.flatMap(({ address, entries }) => mentions(address, entries, () => true)),
    ...holdersOf(parent).flatMap(({ address, entries, inline }) =>
      mentions(address, entries, (entry) => inline.includes(parent.family.argumentOf(entry))),
    ),
  ];
  const found = liveEntries(parent) ?? (parent.missing ? [] : undefined);
  const claimsByKey = indexBy(claims, ({ item }) => [item.key]);
  const liveByKey = new Map(found?.map((entry) => [entry.key, entry]));
  const concerned = new Set(findings.flatMap(entriesOf).map(({ entry }) => entry));
  const statesKnown = (claims.length > 0 || states.readable.length > 0) && states.unreadable.length === 0;
  const known = { statesKnown, liveKnown: found !== undefined };
  const rows = uniq([...liveByKey.keys(), ...claimsByKey.keys()]).map((key) => {
    const sides = { claims: claimsByKey.get(key) ?? [], live: liveByKey.get(key) };
    const match = matchOf(sides, known);
    const entry = sides.live ?? sides.claims[0]?.item;
    return {
      ...sides,
      match,
      differs: differences.has(match),
      concerned: !!entry && concerned.has(parent.family.describe([entry])),
    };
  });
  return { rows: rows.sort((a, b) => weightOf(b) - weightOf(a)), ...known, family: parent.family };
}
