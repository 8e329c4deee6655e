import { importGroupCode, moveCode } from '../../fix/state-edits.ts';
import { type Call, describeCaller, isResourceId } from '../../model/call.ts';
import type { DeclaredGroup } from '../../model/declaration.ts';
import type { Toolchain } from '../../model/toolchain.ts';
import type { Problem } from '../cause.ts';
import { createFirstStep } from '../lifecycle.ts';

/** One of the ways in which a group's name comes to be taken, with its way out. */
export type Clash = Pick<Problem, 'why' | 'fix'>;

const rename = { text: 'Give each group its own name, or use name_prefix.' };

export function outsideState(id: string, toolchain: Toolchain, address?: string, made?: Call): Clash {
  return {
    why: `${made ? `${describeCaller(made.caller)} made that group` : 'That group exists already'}, and no state that was read holds it.`,
    fix: [
      {
        text: `If it is the group that you mean, import it${address ? '' : ' at the address that the error gives'}. Match its name and description, or the plan replaces it.`,
        code: isResourceId(id) ? importGroupCode(address ?? 'aws_security_group.NAME', id, toolchain) : undefined,
      },
      { text: 'Otherwise choose another name, or use name_prefix.' },
    ],
  };
}

/** With no state to look in, an import could give the group a second owner. */
export function madeByTerraform({ caller }: Call): Clash {
  return {
    why: `${describeCaller(caller)} made that group in an earlier apply. Another resource holds it, or this one is being replaced with create_before_destroy, or its state was lost.`,
    fix: [rename, { text: 'Import the group only if `terraform state list` shows it in no state.' }],
  };
}

export function declaredTwice(holder: string): Clash {
  return {
    why: `${holder} has that name, and names in a VPC must differ in more than letter case.`,
    fix: [rename, { text: 'To share one group, read it with a data source.' }],
  };
}

export function createsFirst({ address, name }: DeclaredGroup): Clash {
  return {
    why: `${address} is replaced with create_before_destroy and a fixed name, so the old group still has the name.`,
    fix: [createFirstStep(name)],
  };
}

export function renamed(from: string, to: string, toolchain: Toolchain): Clash {
  return {
    why: `${from} is destroyed in the same apply, but nothing makes the create wait for that.`,
    fix: [{ text: 'If it is the same group, move it.', code: moveCode([{ from, to }], toolchain) }],
  };
}
