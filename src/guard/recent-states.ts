import type { Declaration } from '../model/declaration.ts';
import type { StoredState } from '../sources/terraform/backends/backend.ts';
import { type Reading, readState, versionOf } from '../sources/terraform/states.ts';

export interface RecentStates {
  read(stored: StoredState): Promise<Reading>;
  /** Shows each declaration to `visit`. The reading may lack them. */
  skim(stored: StoredState, visit: (declaration: Declaration) => void): Promise<Reading>;
}

const mostKept = 50_000;
const mostKeptOfSkimmed = 10_000;

/** Keeps the states that were read last, so that indexing one and then judging by it take one fetch. */
export function recentStates(): RecentStates {
  const recent = new Map<string, Reading>();
  const underWay = new Map<string, Promise<Reading>>();
  const sizeOf = ({ state }: Reading): number => 1 + (state?.declarations.length ?? 0);
  let kept = 0;

  function keep(version: string, reading: Reading): Reading {
    if (reading.mayPass || recent.has(version)) return reading;
    kept += sizeOf(reading);
    for (const [key, oldest] of recent) if (kept > mostKept && recent.delete(key)) kept -= sizeOf(oldest);
    recent.set(version, reading);
    return reading;
  }

  return {
    async read(stored) {
      const version = versionOf(stored);
      const known = recent.get(version) ?? underWay.get(version);
      if (known) return known;
      const reading = readState(stored).then((one) => keep(version, one));
      underWay.set(version, reading);
      return reading.finally(() => underWay.delete(version));
    },
    async skim(stored, visit) {
      let count = 0;
      function keeps(declaration: Declaration): boolean {
        visit(declaration);
        return ++count <= mostKeptOfSkimmed;
      }
      const reading = await readState(stored, { keeps });
      return count > mostKeptOfSkimmed ? reading : keep(versionOf(stored), reading);
    },
  };
}
