import { WriteStream } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { coverageOf } from '../../src/engine/coverage.ts';
import { render } from '../../src/report/formats.ts';
import { describeCoverage } from '../../src/report/wording.ts';
import { stateInfo, statesOf, verdictOf } from '../support/story.ts';
import { leftover, reportOf, sample, withText } from './findings.ts';

const terminal = (columns, env = {}) => ({
  isTTY: true,
  columns,
  hasColors: () => WriteStream.prototype.hasColors({ TERM: 'xterm-256color', ...env }),
});

test('a terminal gets colour, with the same words', async () => {
  const coloured = await render(sample, 'text', { terminal: terminal(200) });
  expect(coloured).toContain('\u001b[31m');
  expect(stripVTControlCharacters(coloured)).toBe(await render(sample, 'text'));
});

test.each([
  ['a pipe', { ...terminal(200), isTTY: false }],
  ['a terminal under NO_COLOR', terminal(200, { NO_COLOR: '1' })],
])('%s gets no colour', async (_, terminal) => {
  expect(await render(sample, 'text', { terminal })).toBe(await render(sample, 'text'));
});

test('a narrow terminal gets wrapped prose and whole code', async () => {
  const lines = (await render(reportOf([leftover]), 'text', { terminal: terminal(60, { NO_COLOR: '1' }) })).split('\n');
  const prose = lines.slice(
    lines.findIndex((line) => line.startsWith('  Why')),
    lines.findIndex((line) => line.startsWith('  Fix')),
  );
  expect(prose.length).toBeGreaterThan(6);
  expect(prose.filter((line) => line.length > 60)).toEqual([]);
  expect(prose.join(' ').replace(/ +/g, ' ')).toContain(leftover.why);
  expect(lines.map((line) => line.trim())).toContain(leftover.fix[0].code.text);
});

test('a word longer than the line stays whole', async () => {
  const address = `module.${'a'.repeat(200)}.aws_security_group.web`;
  expect(await render(reportOf([{ ...leftover, why: `It is ${address} again` }]), 'text')).toContain(address);
});

test('a name cannot start a line of its own, as a command to a CI runner would', async () => {
  const output = await render(reportOf([{ ...withText('x\n::error::forged'), fix: [] }]), 'text');
  expect(output).toContain('x\\u000a::error::forged');
  expect(output).not.toMatch(/^\s*::error/m);
});

test("users' text never starts a line with a command for a CI log", async () => {
  const why = ' ::error::x'.repeat(40).padStart(500, 'a ');
  expect(await render(reportOf([{ ...leftover, why }]), 'text')).not.toMatch(/^ *::/m);
});

test.each([
  [[], "against the plan's own state and no source."],
  [['a.tfstate'], "against the plan's own state, 1 other state (a.tfstate) and no source."],
])("says that a plan's own state was used, beside %j", async (names, words) => {
  const { evidence } = await verdictOf({ changes: [] });
  const { coverage } = coverageOf(
    [evidence],
    statesOf([], { readable: names.map((name) => stateInfo(name)) }),
    evidence.plan,
  );
  expect(describeCoverage({ command: 'check', coverage })).toContain(words);
});
