import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { causeNames, causes } from '../../src/causes/index.ts';

const sources = readdirSync('src/causes', { recursive: true }).map((path) => basename(path, '.ts'));

it('docs/causes has one page for each cause, and no other', () => {
  expect(readdirSync('docs/causes').sort()).toEqual(causeNames.map((name) => `${name}.md`).sort());
});

it.each(causes)('$name has a file, a test, and a page with the usual headings', ({ name, role }) => {
  expect(sources).toContain(role ?? name);
  expect(existsSync(`test/causes/${name}.test.ts`)).toBe(true);
  const headings = readFileSync(`docs/causes/${name}.md`, 'utf8').match(/^##? [\w -]+$/gm);
  expect(headings).toEqual([`# ${name}`, '## What you see', '## Why', '## How tfmedic tells', '## Fix']);
});

it.each(causes)('$name gives way only to causes that exist', ({ givesWayTo = [] }) => {
  expect([...causes.map(({ name, role }) => role ?? name), 'any']).toEqual(expect.arrayContaining([givesWayTo].flat()));
});

it('lists every cause in docs/causes.md', async () => {
  const rows = causeNames.map((name) => {
    const summary = readFileSync(`docs/causes/${name}.md`, 'utf8').split('\n')[2];
    const marks = ['inCalls', 'inPlan', 'inAudit'].map((mode) =>
      causes.some((cause) => cause.name === name && cause[mode]) ? 'yes' : '',
    );
    return `| [${name}](causes/${name}.md) | ${marks.join(' | ')} | ${summary} |\n`;
  });
  const head =
    '# Causes\n\n`tfmedic explain CAUSE` prints any of these pages.\n\n| Cause | From events | In a plan | In an audit | What it is |\n|---|---|---|---|---|\n';
  await expect(head + rows.join('')).toMatchFileSnapshot('../../docs/causes.md');
});
