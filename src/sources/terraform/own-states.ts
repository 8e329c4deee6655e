import { uniq } from 'es-toolkit';
import { families } from '../../families/index.ts';
import { moduleSteps, splitAddress } from '../../model/address.ts';
import type { Code } from '../hcl/source.ts';
import type { State } from './state.ts';
import { worldOf } from './world.ts';

/** How many of a state's blocks the source has, less those that it lacks. Undefined where it has none. */
function fitOf({ resources }: State, code: Code): number | undefined {
  const blockOf = (address: string): string =>
    [...moduleSteps(address).map(({ name }) => `module.${name}`), splitAddress(address).resource].join('.');
  const found = uniq(resources.map(({ address }) => blockOf(address))).map(code.has);
  return found.includes(true) ? found.reduce((sum, has) => sum + (has ? 1 : has === false ? -1 : 0), 0) : undefined;
}

/**
 * Lays the source beside the states that are its own: those that fit it best, as its workspaces all do. Stacks often
 * share an address or two, so one that the source lacks for the most part is another's.
 */
export function joinSource(states: State[], code: Code): void {
  const fits = states.map((state) => fitOf(state, code) ?? -1);
  const best = fits.reduce((most, fit) => Math.max(most, fit), 0);
  for (const { info, resources, declarations } of states.filter((_, index) => fits[index] === best)) {
    const source = code.beside(worldOf(resources));
    info.source = source;
    for (const owner of declarations) {
      owner.createBeforeDestroy ||= source.createsFirst(owner.address);
      if (!('inline' in owner)) continue;
      const { inlineArguments = [] } = families.find(({ declaredBy }) => declaredBy.holder === owner.kind) ?? {};
      owner.inline = inlineArguments.filter((argument) => {
        const listing = source.listingOf(owner.address, argument);
        return listing === 'inline' || (listing !== 'ignored' && owner.inline.includes(argument));
      });
    }
  }
}
