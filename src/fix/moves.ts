import type { FixStep } from '../model/finding.ts';
import type { Toolchain } from '../model/toolchain.ts';
import { shell } from './shell.ts';
import { moveCode, terraformCommand } from './state-edits.ts';

export interface Move {
  from: string;
  to: string;
  type: string;
  /** The configuration still has the old address. */
  fromStays: boolean;
  /** The state has something at the new address. */
  toIsTaken: boolean;
}

/**
 * Terraform refuses a `moved` block whose source is still declared, and chains those that share an address. So shifted
 * indexes take commands, which first park what is in the way; a parked rule that is not moved on is destroyed.
 */
export function moveStep(moves: Move[], toolchain: Toolchain): FixStep {
  if (!moves.some(({ fromStays, toIsTaken }) => fromStays || toIsTaken)) {
    return {
      text: 'Tell Terraform that the rule has moved, so that nothing is revoked.',
      code: moveCode(moves, toolchain),
    };
  }
  const parked = new Map(
    moves.filter(({ toIsTaken }) => toIsTaken).map(({ to, type }, index) => [to, `${type}.parked_${index}`]),
  );
  const steps = [...parked, ...moves.map(({ from, to }) => [parked.get(from) ?? from, to])];
  return {
    text: 'Move the rules to their new addresses in the state (moved blocks cannot shift indexes), then plan again.',
    code: shell(...steps.map((addresses) => terraformCommand(toolchain, 'state', 'mv', ...addresses))),
  };
}
