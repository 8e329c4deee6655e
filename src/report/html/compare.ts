import type { Evidence, Group, Table } from '../../evidence/evidence.ts';
import { declarationsOf } from '../../model/declaration.ts';
import type { Finding } from '../../model/finding.ts';
import type { Rule } from '../../model/rule.ts';

/** A rule, or the gateway of a propagation. */
export type Item = Rule | string;

interface Claim {
  item: Item;
  address: string;
  /** False in a group's or table's own state, which lists whatever the last refresh saw, whoever made it. */
  declared: boolean;
}

interface Sides {
  claims: Claim[];
  live?: Item;
}

export interface Row extends Sides {
  match: 'Declared twice' | 'Not declared' | 'Not live' | 'Last refresh' | 'Match' | 'Unknown';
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
}

function matchOf({ claims, live }: Sides, { statesKnown, liveKnown }: Known): Row['match'] {
  const owners = claims.filter(({ declared }) => declared).length;
  if (owners > 1) return 'Declared twice';
  if (!liveKnown || (claims.length === 0 && !statesKnown)) return 'Unknown';
  if (claims.length === 0) return 'Not declared';
  if (owners === 0) return 'Last refresh';
  return live ? 'Match' : 'Not live';
}

const differences = new Set<Row['match']>(['Declared twice', 'Not declared', 'Not live']);
const keyOf = (item: Item): string => (typeof item === 'string' ? item : item.key);
const weightOf = ({ concerned, differs }: Row): number => (concerned ? 2 : 0) + (differs ? 1 : 0);

function compare(claims: Claim[], live: Item[] | undefined, concerned: Set<string>, { states }: Evidence): Comparison {
  const byKey = new Map<string, Sides>(live?.map((item) => [keyOf(item), { claims: [], live: item }]));
  for (const claim of claims) {
    const sides = byKey.get(keyOf(claim.item));
    if (sides) sides.claims.push(claim);
    else byKey.set(keyOf(claim.item), { claims: [claim] });
  }
  const statesKnown = (claims.length > 0 || states.readable.length > 0) && states.unreadable.length === 0;
  const known = { statesKnown, liveKnown: live !== undefined };
  const rows = [...byKey].map(([key, sides]) => {
    const match = matchOf(sides, known);
    return {
      claims: sides.claims,
      live: sides.live,
      match,
      differs: differences.has(match),
      concerned: concerned.has(key),
    };
  });
  return { rows: rows.sort((a, b) => weightOf(b) - weightOf(a)), ...known };
}

export function compareRules({ declared, live, missing }: Group, findings: Finding[], evidence: Evidence): Comparison {
  const claims = declarationsOf(declared, 'rules').flatMap(({ address, entries: rules }) =>
    rules.map((item) => ({ item, address, declared: true })),
  );
  const listed = declarationsOf(declared, 'group').flatMap(({ address, entries: rules, inline }) =>
    rules.map((item) => ({ item, address, declared: inline.includes(item.direction) })),
  );
  const concerned = new Set(findings.flatMap(({ rules }) => rules.map(keyOf)));
  return compare([...claims, ...listed], live?.rules ?? (missing ? [] : undefined), concerned, evidence);
}

export function comparePropagations({ declared, live }: Table, evidence: Evidence): Comparison {
  const claims = declarationsOf(declared, 'propagation').flatMap(({ address, entries }) =>
    entries.map(({ gateway }) => ({ item: gateway, address, declared: true })),
  );
  const listed = declarationsOf(declared, 'table').flatMap(({ address, entries, inline }) =>
    entries.map(({ gateway }) => ({ item: gateway, address, declared: inline.length > 0 })),
  );
  return compare([...claims, ...listed], live?.propagatingGateways, new Set(), evidence);
}
