import { countBy, uniq } from 'es-toolkit';
import { inlineArgumentsOf } from '../../families/index.ts';
import { blockOf } from '../../model/address.ts';
import type { Code } from '../hcl/source.ts';
import type { State } from './state.ts';
import { worldOf } from './world.ts';

/** How many of a state's blocks the source has, and how many it lacks. */
function fitOf({ resources }: State, code: Code): { had: number; lacked: number } {
  const counts = countBy(uniq(resources.map(({ address }) => blockOf(address))), (block) => String(code.has(block)));
  return { had: counts.true ?? 0, lacked: counts.false ?? 0 };
}

/** Stacks often share an address or two. So it is the state that fits best, and any workspace with most of the same. */
function ownStates(states: State[], code: Code): State[] {
  const fits = states.map((state) => ({ state, ...fitOf(state, code) })).filter(({ had }) => had > 0);
  const best = fits.reduce((most, { had, lacked }) => Math.max(most, had - lacked), 0);
  return fits.flatMap(({ state, had, lacked }) =>
    had - lacked === best || (lacked === 0 && 2 * had > best) ? state : [],
  );
}

/** Lays the source beside the states that are its own. */
export function joinSource(states: State[], code: Code): void {
  for (const { info, resources, declarations } of ownStates(states, code)) {
    const source = code.beside(worldOf(resources));
    info.source = source;
    for (const owner of declarations) {
      owner.createBeforeDestroy ||= source.createsFirst(owner.address);
      if (!('inline' in owner)) continue;
      owner.inline = inlineArgumentsOf(owner.kind).filter((argument) => {
        const listing = source.listingOf(owner.address, argument);
        return listing === 'inline' || (listing !== 'ignored' && owner.inline.includes(argument));
      });
    }
  }
}
