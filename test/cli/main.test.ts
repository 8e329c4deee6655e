import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { causeNames } from '../../src/causes/index.ts';
import { program } from '../../src/cli/commands.ts';
import { fileWith } from '../input/files.ts';
import { recordsOf } from '../sources/cloudtrail/records.ts';
import { refusal, reportOf, start, tfmedic } from './run.ts';

it('prints its version', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await tfmedic(['--version'])).toEqual({ status: 0, stdout: `${version}\n`, stderr: '' });
});

it.each(program.commands.map((command) => command.name()))('%s has help with examples, and a page', async (name) => {
  const { status, stdout } = await tfmedic([name, '--help']);
  expect(status).toBe(0);
  expect(stdout.split('Examples:')[1]).toContain(`tfmedic ${name}`);
  expect(readFileSync('docs/commands.md', 'utf8')).toContain(`\`${name}`);
});

it.each([[[]], [['diagnos']], [['undo']], [['audit', '--format', 'xml']], [['diagnose', '--since', '2']]])(
  'exits 2 on the wrong usage %j',
  async (args) => {
    expect(await tfmedic(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/error|Usage/) });
  },
);

it("lists the causes, prints one's page, and refuses another name", async () => {
  const listed = (await tfmedic(['explain'])).stdout.trim().split('\n');
  expect(listed.map((line) => /^(\S+) +\S.*\.$/.exec(line)?.[1])).toEqual(causeNames.toSorted());
  expect((await tfmedic(['explain', 'default-acl-wiped'])).stdout).toBe(
    readFileSync('docs/causes/default-acl-wiped.md', 'utf8'),
  );
  expect((await tfmedic(['explain', 'rule-address-shift'])).stdout).not.toContain('.md');
  expect(await tfmedic(['explain', '../commands'])).toEqual(refusal(/not a known cause/));
});

/** One finding for each of 300 groups, which is far more than a pipe holds. */
function manyFailures() {
  const failure = JSON.stringify(recordsOf('cidr-listed-twice').at(-1));
  const copy = (_, index) => failure.replace(/sg-\w+/g, `sg-${index}`).replace(/"eventID":"/, `$&${index}`);
  return fileWith(Array.from({ length: 300 }, copy).join('\n'));
}

it('writes a long report to its end', async () => {
  expect((await reportOf(['diagnose', manyFailures(), '--offline'])).causes).toHaveLength(300);
});

it('ends quietly, with the status of its findings, when the pipe closes', async () => {
  const child = start(['diagnose', manyFailures(), '--offline']);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [1, null]]);
});

it('ends quietly on Ctrl-C', async () => {
  const child = start(['diagnose', '-', '--offline']);
  // A write this large completes only once the command is reading.
  await new Promise((resolve) => child.stdin.write(Buffer.alloc(4_000_000), resolve));
  child.kill('SIGINT');
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [null, 'SIGINT']]);
});
