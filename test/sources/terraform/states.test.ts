import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { lockIn } from '../../../src/sources/terraform/own-lock.ts';
import { statesReader } from '../../../src/sources/terraform/states.ts';
import { backend, fileWith, folderWith, stateWithGroup } from './files.ts';

const read = (...sources) => statesReader(sources, {})();

it("reads a folder's states, but no backup and nothing under .terraform", async () => {
  const folder = folderWith({
    'a/terraform.tfstate': stateWithGroup('sg-1'),
    'a/terraform.tfstate.backup': stateWithGroup('sg-2'),
    'a/.terraform/terraform.tfstate': { version: 3, backend: {} },
    'b c/terraform.tfstate.d/prod/terraform.tfstate': stateWithGroup('sg-3'),
  });
  const { byResource, unreadable } = await read(folder);
  expect([[...byResource.keys()], unreadable]).toEqual([['sg-1', 'sg-3'], []]);
});

it('parses again only what changed', async () => {
  const folder = folderWith({ 'a.tfstate': stateWithGroup('sg-1'), 'b.tfstate': stateWithGroup('sg-2') });
  const reader = statesReader([folder], {});
  const before = await reader();
  writeFileSync(join(folder, 'b.tfstate'), stateWithGroup('sg-22'));
  const after = await reader();
  expect([...after.byResource.keys()]).toEqual(['sg-1', 'sg-22']);
  expect(after.byResource.get('sg-1')[0]).toBe(before.byResource.get('sg-1')[0]);
});

it('sees the lock of a local apply', async () => {
  const folder = folderWith({ 'a.tfstate': stateWithGroup('sg-1'), '.a.tfstate.lock.info': { Who: 'ci@runner' } });
  expect((await read(folder)).locked).toMatchObject([{ who: 'ci@runner' }]);
});

it('takes the lock on a copy for one on the state that counts in its place', async () => {
  const state = (serial) => ({ ...JSON.parse(stateWithGroup('sg-1')), lineage: 'one', serial });
  const folder = folderWith({ 'a.tfstate': state(2), 'b.tfstate': state(1), '.b.tfstate.lock.info': { Who: 'ci' } });
  expect((await read(folder)).locked).toMatchObject([{ name: join(folder, 'a.tfstate'), who: 'ci' }]);
});

it.each([
  [{ 'terraform.tfstate': '', '.terraform.tfstate.lock.info': { Who: 'ci' } }, { who: 'ci' }],
  [{ 'terraform.tfstate': '' }, undefined],
  [
    {
      '.terraform/environment': 'prod',
      'terraform.tfstate': '',
      'terraform.tfstate.d/prod/terraform.tfstate': '',
      'terraform.tfstate.d/prod/.terraform.tfstate.lock.info': { Who: 'ci' },
    },
    { who: 'ci' },
  ],
  [backend('gcs', { bucket: 'states' }), 'unknown'],
  [backend('s3', { bucket: 'states', key: 'a', endpoints: { s3: 'http://127.0.0.1:9' } }), 'unknown'],
])("reads the lock of a root module's own state from %j", async (files, lock) => {
  expect(await lockIn(folderWith(files), {})).toEqual(lock);
});

it.each([
  ['encrypted', { meta: {}, encrypted_data: 'x', encryption_version: 'v0' }, /encrypted/],
  ['cut short', '{"version":4,"resources":[{"tunnel1_preshared_key":"canary', /^it is cut short/],
  ['of a later version', { version: 5, resources: [] }, /version 3 or 4/],
])('names a state that is %s as unreadable, never as empty', async (_, content, reason) => {
  const file = fileWith(content);
  const { readable, unreadable } = await read(file);
  expect([readable, unreadable]).toEqual([[], [{ name: file, reason: expect.stringMatching(reason) }]]);
  expect(unreadable[0].reason).not.toContain('canary');
});

it.each([
  ['a plan', { format_version: '1.2', planned_values: {} }, /holds a plan, not a state/],
  [
    '.terraform/terraform.tfstate',
    { version: 3, backend: { type: 's3' }, modules: [] },
    /backend's settings.*terraform state pull/,
  ],
  ['an empty file', '', /is empty/],
])('does not take %s for a state', async (_, content, message) => {
  expect((await read(fileWith(content))).unreadable).toMatchObject([{ reason: expect.stringMatching(message) }]);
});

it.each([
  [() => folderWith({ 'main.tf': '' }), /holds no state/],
  [() => 'nowhere.tfstate', /does not exist/],
  [() => 'https://ci:hunter2@states.test/a?token=hunter2', /not read/],
])('names a source with no state as unreadable (%#)', async (source, message) => {
  const { unreadable } = await read(source());
  expect(unreadable).toMatchObject([{ reason: expect.stringMatching(message) }]);
  expect(JSON.stringify(unreadable)).not.toContain('hunter2');
});

it.each([
  ['an earlier copy', 'sg-1', ['new.tfstate']],
  ['a copy that holds other resources', 'sg-2', ['new.tfstate', 'old.tfstate']],
])('beside a state lies %s', async (_, id, names) => {
  const version = (serial, id) => ({ ...JSON.parse(stateWithGroup(id)), lineage: 'one', serial });
  const { readable, leftOut } = await read(
    folderWith({ 'new.tfstate': version(9, 'sg-1'), 'old.tfstate': version(4, id) }),
  );
  expect(readable.map(({ name }) => name.replace(/.*\//, ''))).toEqual(names);
  expect(leftOut).toHaveLength(2 - names.length);
});

it('leaves out the states that the configuration skips, readable or not', async () => {
  const folder = folderWith({ 'a.tfstate': stateWithGroup('sg-1'), 'theirs/b.tfstate': '{' });
  expect(await statesReader([folder], {}, { skipStates: ['*/theirs/*'] })()).toMatchObject({
    readable: [{ name: `${folder}/a.tfstate` }],
    unreadable: [],
    leftOut: [{ name: `${folder}/theirs/b.tfstate` }],
  });
});
