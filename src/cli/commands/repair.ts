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

export const repairCommand = new Command('repair')
  .description('Print the EC2 calls that would repair what CloudTrail shows, and make them with --yes')
  .argument('[events...]', 'CloudTrail records: files, folders, - or s3://BUCKET/PREFIX')
  .option('--finding <id>', 'a finding that the deployed guard has stored; with events, only this one of theirs')
  .addOption(yesOption)
  .addOption(acceptRiskOption)
  .addOption(stateOption)
  .addOption(configOption)
  .addOption(profileOption)
  .addOption(regionOption)
  .addOption(rolesOption)
  .addHelpText(
    'after',
    examples(
      'tfmedic repair events.json --state terraform.tfstate',
      'tfmedic repair events.json --state terraform.tfstate --yes',
      'tfmedic repair --finding 6f1c0a9e42b7 --yes',
    ),
  )
  .addHelpText('after', '\nRun it again after the next apply, to remove the stand-in rules that it added.')
  .action(async (events, options) => (await import('../repair.ts')).runRepair(events, options));
