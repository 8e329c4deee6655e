import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from './sources/terraform/files.ts';
import { blocksIn, pages } from './support/manual.ts';
import { offlineEnv } from './support/offline-env.ts';

const anchorsIn = (page) =>
  [...readFileSync(page, 'utf8').matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.each(pages)('every link in %s leads somewhere', (page) => {
  const broken = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('the README links to every page of the manual', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(pages.filter((page) => /^docs\/[^/]+$/.test(page) && !readme.includes(`(${page})`))).toEqual([]);
});

it.each([
  ['text', ['why', '-', '--state', 'main.tfstate', '--snapshot', 'after']],
  ['diff', ['fix', '--plan', 'plan.json', '--snapshot', 'before']],
])("the README's %s is what the command prints, less some lines", (language, args) => {
  const cwd = 'test/fixtures/cases/rule-renamed-without-moved';
  const env = { ...offlineEnv, XDG_STATE_HOME: folderWith({}) };
  const input = readFileSync(join(cwd, 'apply.log'));
  const { stdout } = spawnSync(process.execPath, [resolve('dist/cli/tfmedic.js'), ...args], { cwd, env, input });
  const [shown] = blocksIn('README.md', language);
  expect(shown.split('\n').filter((line) => !stdout.includes(line))).toEqual([]);
});
