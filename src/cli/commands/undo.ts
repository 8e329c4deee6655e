import { Command } from '@commander-js/extra-typings';
import {
  acceptRiskOption,
  configOption,
  examples,
  profileOption,
  regionOption,
  rolesOption,
  stateOption,
  yesOption,
} from '../options.ts';

export const undoCommand = new Command('undo')
  .description('Print the EC2 calls that would reverse a repair, and make them with --yes')
  .argument('<repair>', "the repair's id, from its notice or from the output of tfmedic repair")
  .addOption(yesOption)
  .addOption(acceptRiskOption)
  .addOption(stateOption)
  .addOption(configOption)
  .addOption(profileOption)
  .addOption(regionOption)
  .addOption(rolesOption)
  .addHelpText('after', examples('tfmedic undo 3f2a9c1b-1', 'tfmedic undo 3f2a9c1b-1 --yes'))
  .action(async (repair, options) => (await import('../undo.ts')).runUndo(repair, options));
