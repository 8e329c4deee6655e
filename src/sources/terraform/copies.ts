import type { Declaration } from '../../model/declaration.ts';
import { indexBy } from '../../model/index-by.ts';
import type { State } from './state.ts';

const identityOf = (one: Declaration): string => `${one.type} ${one.resource} ${'id' in one ? one.id : ''}`;

/**
 * Each state that is an earlier copy of another, with that other. A workspace or a new stack may have begun as a copy
 * and kept the lineage, but then it holds other resources.
 */
export function earlierCopies(states: State[]): Map<State, State> {
  const copies = new Map<State, State>();
  for (const related of indexBy(states, ({ info }) => (info.lineage ? [info.lineage] : [])).values()) {
    if (related.length === 1) continue;
    const holders = new Map<string, State>();
    const [latest, ...earlier] = related.sort((a, b) => (b.info.serial ?? 0) - (a.info.serial ?? 0));
    for (const state of latest ? [latest, ...earlier] : []) {
      const identities = state.declarations.map(identityOf);
      const wasDestroyed = state !== latest && earlier.length === 1 && latest?.declarations.length === 0;
      const successor = wasDestroyed ? latest : identities.map((identity) => holders.get(identity)).find(Boolean);
      if (successor) copies.set(state, successor);
      for (const identity of identities) holders.set(identity, successor ?? state);
    }
  }
  return copies;
}
