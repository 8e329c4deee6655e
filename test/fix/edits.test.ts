import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { diffOf, patcher } from '../../src/fix/patch.ts';
import { createFirst, ignoreChanges, remove, set } from '../../src/model/fix.ts';
import { readCode } from '../../src/sources/hcl/source.ts';
import { worldOf } from '../../src/sources/terraform/world.ts';

/** The files that the edits change, or undefined where one cannot be made. */
async function edited(files, ...edits) {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-edits-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const source = (await readCode(folder)).beside(worldOf([]));
  const splices = edits.map((edit) => source.splicesFor(edit));
  if (splices.includes(undefined)) return undefined;
  const changes = patcher(folder, '')([{ splices: splices.flat(), blocks: [] }]);
  return Object.fromEntries(changes.map(({ file, after }) => [relative(folder, file), after]));
}

const block = (body) => `resource "a" "b" {${body}}\n`;
const drop = (item, keeping = 0) => ({ op: 'drop', address: 'a.b', path: ['x'], item, keeping });

it.each([
  ['an argument, into a block of one line', ' x = 1 ', [set('a.b', 'y', 'z')], '\n  x = 1\n  y = "z"\n'],
  ['two arguments, into an empty block', '', [set('a.b', 'x', 1), set('a.b', 'y', 2)], '\n  x = 1\n  y = 2\n'],
  [
    'an argument, under tabs and a comment',
    '\n\tname = 1 # why\n',
    [set('a.b', 'y', 2)],
    '\n\tname = 1 # why\n\ty    = 2\n',
  ],
  ['an argument in place of the last', '\n  x = 1\n', [remove('a.b', 'x'), set('a.b', 'y', 2)], '\n  y = 2\n'],
  [
    'a setting beside another',
    '\n  lifecycle { a = 1 }\n',
    [createFirst('a.b')],
    '\n  lifecycle {\n    a = 1\n    create_before_destroy = true\n  }\n',
  ],
  [
    'a name that is ignored already',
    '\n  lifecycle { ignore_changes = [x] }\n',
    [ignoreChanges('a.b', 'x', 'y')],
    '\n  lifecycle { ignore_changes = [x, y] }\n',
  ],
  [
    'nothing but names that are ignored already',
    '\n  lifecycle { ignore_changes = [x] }\n',
    [ignoreChanges('a.b', 'x'), set('a.b', 'y', 1)],
    '\n  y = 1\n  lifecycle { ignore_changes = [x] }\n',
  ],
  ['a block with comments', '\n  x {\n    # why\n    y = 1\n  }\n', [remove('a.b', 'x')], '\n  # why\n'],
  ['items of a list', '\n  x = ["p", "p", "q", "p"]\n', [drop('p', 1)], '\n  x = ["p", "q"]\n'],
  [
    'an item with a comment',
    '\n  x = [\n    "p", # why\n    "q",\n  ]\n',
    [drop('p')],
    '\n  x = [\n    # why\n    "q",\n  ]\n',
  ],
  [
    'text after emoji, with CRLF',
    '\r\n  # 🔥 é\r\n  x = 1\r\n',
    [set('a.b', 'y', `$\{z}`)],
    `\r\n  # 🔥 é\r\n  x = 1\r\n  y = "$$\{z}"\r\n`,
  ],
])('edits %s', async (_, before, edits, after) => {
  expect(await edited({ 'main.tf': `\ufeff${block(before)}` }, ...edits)).toEqual({
    'main.tf': `\ufeff${block(after)}`,
  });
});

const installed = (inputs, body) => ({
  'main.tf': `module "m" {\n  source = "acme/m/aws"\n${inputs}}\n`,
  '.terraform/modules/modules.json': JSON.stringify({ Modules: [{ Key: 'm', Dir: '.terraform/modules/m' }] }),
  '.terraform/modules/m/main.tf': `variable "x" { default = "old" }\n${block(`\n${body}\n`)}`,
});

it("sets an installed module's argument through its input", async () => {
  expect(await edited(installed('', 'x = var.x'), set('module.m.a.b', 'x', 'new', 'old'))).toEqual({
    'main.tf': 'module "m" {\n  source = "acme/m/aws"\n  x      = "new"\n}\n',
  });
});

it.each([
  [set('module.m.a.b', 'x', 'new', 'old')],
  [createFirst('module.m.a.b')],
  [remove('module.m.a.b', 'x')],
  [{ op: 'rename', address: 'module.m.a.b', name: 'c' }],
  [{ op: 'delete', address: 'module.m.a.b' }],
])('never makes %j inside an installed module', async (edit) => {
  expect(await edited(installed('', 'x = "old"'), edit)).toBeUndefined();
});

it('reorders the list that is counted, and not one of the same length inside it', async () => {
  const files = (list) => installed(`  x = ${list}\n`, 'count = length(var.x)');
  const reorder = { op: 'reorder', address: 'module.m.a.b[0]', order: [1, 0] };
  expect(await edited(files('[[1, 2], [3]]'), reorder)).toEqual({ 'main.tf': files('[[3], [1, 2]]')['main.tf'] });
});

it.each([
  ['less context', 'password = "hunter2"\na\nb\n', /^@@ -2,2 /m],
  ['no diff', 'a\nx = "marked"\nb\n', undefined],
])('gives %s where a diff would show a secret', (_, before, expected) => {
  const diff = diffOf({ file: 'main.tf', before, after: before.replace(/^b/m, 'c') }, '.', (text) =>
    text.includes('marked'),
  );
  expect(diff).toEqual(expected && expect.stringMatching(expected));
});
