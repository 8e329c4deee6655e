import type { Call } from '../../model/call.ts';
import { describeCaller, isResourceId } from '../../model/call.ts';
import type { DeclaredGroup } from '../../model/declaration.ts';
import { fix } from '../../model/fix.ts';
import type { Problem } from '../cause.ts';
import { replaceGroupFirst } from '../lifecycle.ts';
/** One of the ways in which a group's name comes to be taken, with its ways out. */
export type Clash = Pick<Problem, 'why' | 'fixes'>;

const rename = fix('Give each group its own name, or use name_prefix.');

export function unknownToState(id: string, address?: string, made?: Call): Clash {
  return {
    why: `${made ? `${describeCaller(made.caller)} made that group` : 'That group exists already'}, and no state that was read holds it.`,
    fixes: [
      fix(
        `If it is the group that you mean, import it${address ? '' : ' at the address that the error gives'}. Match its name and description, or the plan replaces it.`,
        isResourceId(id) && { op: 'import', address: address ?? 'aws_security_group.NAME', id },
      ),
      fix('Choose another name, or use name_prefix.'),
    ],
  };
}

/** With no state to look in, an import could give the group a second owner. */
export function madeByTerraform({ caller }: Call): Clash {
  return {
    why: `${describeCaller(caller)} made that group in an earlier apply. Another resource holds it, or this one is being replaced with create_before_destroy, or its state was lost.`,
    fixes: [rename, fix('Import the group, but only if `terraform state list` shows it in no state.')],
  };
}

export function heldBy(holder: string): Clash {
  return {
    why: `${holder} has that name, and names in a VPC must differ in more than letter case.`,
    fixes: [rename, fix('To share one group, read it with a data source.')],
  };
}

export function createsFirst(owner: DeclaredGroup): Clash {
  return {
    why: `${owner.address} is replaced with create_before_destroy and a fixed name, so the old group still has the name.`,
    fixes: [replaceGroupFirst(owner)],
  };
}

export function renamed(address: string, to: string): Clash {
  return {
    why: `${address} is destroyed in the same apply, but nothing makes the create wait for that.`,
    fixes: [fix('If it is the same group, move it.', { op: 'move', address, to })],
  };
}
