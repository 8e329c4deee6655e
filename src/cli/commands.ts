import { Command } from '@commander-js/extra-typings';
import { description, version } from '../../package.json';
import {
  collect,
  configOption,
  duration,
  examples,
  failOnOption,
  fixingCommand,
  formatOption,
  judgingCommand,
  profileOption,
  regionOption,
  regionsOption,
  rolesOption,
  writingCommand,
} from './options.ts';

export const program = new Command('tfmedic')
  .description(description)
  .version(version)
  .exitOverride()
  .hook('preAction', async () => (await import('./network.ts')).joinNetwork())
  .addHelpText(
    ...examples('terraform apply -auto-approve 2>&1 | tfmedic why -', 'tfmedic fix --write', 'tfmedic audit'),
  )
  .addHelpText(
    'after',
    '\nExit status: 0, nothing above info; 1, findings; 2, the command could not do all of its job.',
  );

judgingCommand(program.command('why'))
  .description("Diagnose one of Terraform's errors, or one resource")
  .argument(
    '<id...>',
    "a request id; the id of a group, VPN connection, route table, subnet or network ACL; or - to read Terraform's output",
  )
  .option('--events <source>', 'CloudTrail records, in place of the guard and the event history (repeatable)', collect)
  .option('--plan <file>', 'with -, the plan that was applied, to hold the account against')
  .option('--wait <duration>', 'how long to wait for the call to reach CloudTrail', duration)
  .addOption(regionOption)
  .addHelpText(
    ...examples(
      'terraform apply -auto-approve 2>&1 | tfmedic why -',
      'terraform apply tfplan 2>&1 | tfmedic why - --plan tfplan',
      'tfmedic why 8e8baa20-6979-4be0-899e-666578b62ba9',
      'tfmedic why sg-0123456789abcdef0 --state terraform.tfstate',
    ),
  )
  .action(async (ids, options) => (await import('./why/why.ts')).runWhy(ids, options));

judgingCommand(program.command('diagnose'))
  .description('Find the root cause of what CloudTrail shows')
  .argument('[events...]', 'CloudTrail records: files, folders, - or s3://BUCKET/PREFIX')
  .option('--since <duration>', "read CloudTrail's event history this far back, in place of files", duration)
  .addOption(regionOption)
  .addHelpText(
    ...examples(
      'tfmedic diagnose --since 2h',
      'tfmedic diagnose events.json --state terraform.tfstate',
      'tfmedic diagnose AWSLogs/ --snapshot snapshot/ --format json',
    ),
  )
  .action(async (events, options) => (await import('./diagnose.ts')).runDiagnose(events, options));

judgingCommand(program.command('check'))
  .description('Say what would go wrong if a plan were applied')
  .argument('[plan...]', 'a saved plan, its JSON, or -. With none, it plans, with any arguments after --')
  .addOption(regionOption)
  .addHelpText(
    ...examples(
      'tfmedic check',
      'tfmedic check tfplan --output sarif=tfmedic.sarif',
      'tfmedic check plan.json --offline --fail-on high',
      'tfmedic check plan.json --state s3://acme-states/ --format markdown',
    ),
  )
  .action(async (plan, options) => (await import('./check.ts')).runCheck(plan, options));

fixingCommand(program.command('fix'))
  .description('Plan in a root module, and print the edits that mend what would go wrong')
  .argument('[arguments...]', 'after --, for `terraform plan`')
  .addHelpText(...examples('tfmedic fix', 'tfmedic fix --write', 'tfmedic fix --write -- -var-file=prod.tfvars'))
  .action(async (args, options) => (await import('./fix/fix.ts')).runFix(args, options));

judgingCommand(program.command('audit'))
  .description('Compare every group, VPN connection, route table and network ACL with the states')
  .addOption(regionsOption)
  .addHelpText(
    ...examples(
      'tfmedic audit --state terraform.tfstate',
      'tfmedic audit --region all --state s3://acme-states/ --format html > audit.html',
      'tfmedic audit --role arn:aws:iam::111122223333:role/audit --state hcp://acme',
      'tfmedic audit --snapshot snapshot/ --state states/',
    ),
  )
  .action(async (options) => (await import('./audit.ts')).runAudit(options));

program
  .command('explain')
  .description("Print a cause's page, or list the causes")
  .argument('[cause]', 'the name that a finding gives')
  .addHelpText(...examples('tfmedic explain', 'tfmedic explain revoke-wrong-protocol'))
  .action(async (cause) => {
    process.stdout.write(await (await import('./explain.ts')).explain(cause));
  });

program
  .command('snapshot')
  .description('Save an account, without its pre-shared keys, for use with --snapshot')
  .argument('[folder]', 'where to write one file per account and region', 'snapshot')
  .addOption(profileOption)
  .addOption(regionsOption)
  .addOption(rolesOption)
  .addHelpText(...examples('tfmedic snapshot', 'tfmedic snapshot before/ --region eu-west-1 --region us-east-1'))
  .action(async (folder, options) => (await import('./snapshot.ts')).runSnapshot(folder, options));

writingCommand(program.command('repair'))
  .description('Print the EC2 calls that would repair a finding, and make them with --yes')
  .argument(
    '[what...]',
    "a finding's id; what `why` takes; or CloudTrail records: files, folders, - or s3://BUCKET/PREFIX",
  )
  .option('--since <duration>', "read CloudTrail's event history this far back", duration)
  .option('--plan <file>', "with Terraform's output, the plan that was applied")
  .option('--finding <id>', 'a finding that the deployed guard has stored; with events, only this one of theirs')
  .addHelpText(
    ...examples(
      'tfmedic repair - < apply.log',
      'tfmedic repair events.json --state terraform.tfstate --yes',
      'tfmedic repair 6f1c0a9e42b7 --yes',
    ),
  )
  .addHelpText('after', '\nRun it again after the next apply, to remove the stand-in rules that it added.')
  .action(async (events, options) => (await import('./repair.ts')).runRepair(events, options));

writingCommand(program.command('undo'))
  .description('Print the EC2 calls that would reverse a repair, and make them with --yes')
  .argument('<repair>', "the repair's id, from its notice or from the output of tfmedic repair")
  .addHelpText(...examples('tfmedic undo 3f2a9c1b-1', 'tfmedic undo 3f2a9c1b-1 --yes'))
  .action(async (repair, options) => (await import('./repair.ts')).runUndo(repair, options));

program
  .command('deploy')
  .description('Create or update the guard in one account and region')
  .addOption(configOption)
  .option('--output <folder>', 'only write template.json and functions.zip, for StackSets or Terraform')
  .addOption(profileOption)
  .option('--region <region>', 'the AWS region to guard')
  .addHelpText(...examples('tfmedic deploy --region eu-west-1', 'tfmedic deploy --config prod.yml --output package/'))
  .action(async (options) => (await import('./deploy.ts')).runDeploy(options));

program
  .command('doctor')
  .description('Check what would fail silently in the deployed guard, and send a test message to each channel')
  .option('--self-test', 'also cause a real finding on a scratch group, and follow it to the channels; asks first')
  .option('--yes', 'with --self-test, do not ask')
  .option('--vpc <id>', 'with --self-test, the VPC for the scratch group (default: the default VPC, or else the first)')
  .addOption(configOption)
  .addOption(profileOption)
  .option('--region <region>', 'the AWS region of the guard')
  .addHelpText(...examples('tfmedic doctor --region eu-west-1', 'tfmedic doctor --self-test'))
  .action(async (options) => (await import('./doctor.ts')).runDoctor(options));

program
  .command('findings')
  .description("List the deployed guard's open findings")
  .addOption(formatOption)
  .addOption(failOnOption)
  .addOption(configOption)
  .addOption(profileOption)
  .addOption(regionOption)
  .addHelpText(...examples('tfmedic findings', 'tfmedic findings --region eu-west-1 --format json'))
  .action(async (options) => (await import('./operate.ts')).runFindings(options));

program
  .command('replay')
  .description("Put the deployed guard's dead letters back on their queues")
  .addOption(profileOption)
  .addOption(regionOption)
  .addHelpText(...examples('tfmedic replay', 'tfmedic replay --profile production --region eu-west-1'))
  .action(async (aws) => (await import('./operate.ts')).runReplay(aws));

program
  .command('remove')
  .description('Delete the guard from one account and region, with all that it has stored')
  .option('--yes', 'delete it; without this, only say what would go')
  .addOption(profileOption)
  .option('--region <region>', 'the AWS region of the guard')
  .addHelpText(...examples('tfmedic remove --region eu-west-1 --yes'))
  .action(async (options) => (await import('./operate.ts')).runRemove(options));
