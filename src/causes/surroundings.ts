import type { Evidence, Parent } from '../evidence/evidence.ts';
import { holdersOf, isInstalled, toolchainOf } from '../evidence/ownership.ts';
import type { Surroundings } from '../families/family.ts';
import { splitAddress } from '../model/address.ts';
import type { Owner } from '../model/declaration.ts';

/** New resources go beside the parent's own where the user can edit that, and otherwise in the root module. */
export function surroundingsOf(
  evidence: Evidence,
  parent: Parent,
  holder: Owner | undefined = holdersOf(parent)[0],
): Surroundings {
  const beside = holder && !isInstalled(evidence, holder.address) ? holder.address : undefined;
  const { module } = splitAddress(beside ?? '');
  return {
    toolchain: toolchainOf(evidence, parent),
    beside,
    referenceTo(id) {
      const isAlike = parent.family.namedBy.id.test(id) || !parent.family.slots;
      const owner = id === parent.id ? holder : isAlike ? holdersOf(evidence.parent(parent.family, id))[0] : undefined;
      const place = owner && owner.state === (holder ?? owner).state ? splitAddress(owner.address) : undefined;
      return place?.module === module ? `${place.resource}${place.key}.id` : undefined;
    },
  };
}
