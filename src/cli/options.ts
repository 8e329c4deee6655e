import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import parseDuration from 'parse-duration';
import { severities } from '../model/finding.ts';
import { minute } from '../model/time.ts';
import { type Format, formats } from '../report/formats.ts';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** In milliseconds. A bare number is refused, since nobody means milliseconds by it. */
export function duration(text: string): number {
  const length = /^(\d+(\.\d+)? ?[a-z]+ ?)+$/i.test(text) ? parseDuration(text) : null;
  if (length === null) throw new InvalidArgumentError('Give a length of time, such as 30m, 2h or 7d.');
  return length;
}

function formatAndFile(value: string, earlier: [Format, string][] = []): [Format, string][] {
  const [, name, file] = /^(\w+)=(.+)$/s.exec(value) ?? [];
  const format = formats.find((one) => one === name);
  if (!format || !file)
    throw new InvalidArgumentError(`Give FORMAT=FILE, where the format is one of ${formats.join(', ')}.`);
  return [...earlier, [format, file]];
}

export const profileOption = new Option('--profile <name>', 'the AWS profile to use');
export const regionOption = new Option('--region <region>', 'the AWS region, where the input names none');
export const regionsOption = new Option('--region <region>', 'an AWS region, or all (repeatable)').argParser(collect);
export const rolesOption = new Option('--role <arn>', 'a role to read its account with (repeatable)').argParser(
  collect,
);
export const configOption = new Option(
  '--config <file>',
  'the configuration (default: ./tfmedic.yml, if there is one)',
);
export const formatOption = new Option('--format <format>', 'the form of the report').choices(formats).default('text');
export const failOnOption = new Option('--fail-on <severity>', 'the least severity that gives exit status 1')
  .choices([...severities, 'never'] as const)
  .default('low');

const sourceOption = new Option('--terraform-dir <folder>', "the root module's source, as evidence");
const stateOption = new Option(
  '--state <source>',
  'Terraform state: a file, a folder, -, s3://BUCKET/KEY, s3://BUCKET/PREFIX/ or hcp://ORG/WORKSPACE (repeatable)',
).argParser(collect);

const snapshotOption = new Option(
  '--snapshot <path>',
  'saved `aws ec2 describe-*` output, in place of the account (repeatable)',
).argParser(collect);

/** A command that gathers evidence and prints a report. Its options suit `sourcesFor` and `printReport`. */
export function judgingCommand(command: Command) {
  return command
    .addOption(stateOption)
    .addOption(snapshotOption)
    .option('--offline', 'make no network call; an audit then needs --snapshot')
    .addOption(formatOption)
    .option('--output <format=file>', 'also write the report in this format to this file (repeatable)', formatAndFile)
    .option('--baseline <file>', 'findings that are known, so that only new or worse ones count')
    .option('--write-baseline <file>', "record today's findings there, and do not fail on them")
    .addOption(failOnOption)
    .option('--strict', 'exit with status 2 if anything at all is not checked')
    .addOption(sourceOption)
    .addOption(
      new Option('--lock-timeout <duration>', 'how long to wait for a running apply')
        .argParser(duration)
        .default(2 * minute, '2m'),
    )
    .addOption(configOption)
    .addOption(profileOption)
    .addOption(rolesOption);
}

/** A command that prints edits to the source, and may make them. */
export function fixingCommand(command: Command) {
  return command
    .option('--write', 'make the edits that carry no risk, and keep them if Terraform plans them as forecast')
    .option('--accept-risk', 'with --write, also make those whose risks are listed')
    .option('--plan <file>', 'a saved plan or its JSON, in place of a first plan')
    .option('--terraform-dir <folder>', 'the root module (default: this folder)')
    .addOption(stateOption)
    .addOption(snapshotOption)
    .addOption(configOption)
    .addOption(profileOption)
    .addOption(regionOption)
    .addOption(rolesOption);
}

/** A command that prints EC2 calls, and may make them. */
export function writingCommand(command: Command) {
  return command
    .option('--yes', 'make the calls that carry no risk')
    .option('--accept-risk', 'with --yes, also make those whose risks are listed')
    .addOption(sourceOption)
    .addOption(stateOption)
    .addOption(configOption)
    .addOption(profileOption)
    .addOption(regionOption)
    .addOption(rolesOption);
}

/** The arguments of `addHelpText`. */
export function examples(...lines: string[]): ['after', string] {
  return ['after', `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`];
}
