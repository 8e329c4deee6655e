import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { hcpBackend } from '../../../src/sources/terraform/backends/hcp.ts';
import { lockIn } from '../../../src/sources/terraform/own-lock.ts';
import { statesReader } from '../../../src/sources/terraform/states.ts';
import { serve } from '../../support/http-server.ts';
import { backend, folderWith, stateWithGroup } from './files.ts';

afterEach(() => vi.unstubAllEnvs());

const json = (value) => ({ body: JSON.stringify(value) });

/** Three workspaces with a state and one without, two to a page. Downloads redirect to another server. */
async function organization(fault = () => undefined) {
  const versions = { app: 1, db: 1, web: 1, new: 0 };
  const downloads = [];
  const archive = await serve(({ url, headers }) => {
    downloads.push({ path: url.pathname, token: headers.authorization });
    return { body: stateWithGroup(`sg${url.pathname}`) };
  });
  const workspace = (name) => ({
    id: name,
    attributes: { name, locked: name === 'db' },
    relationships: { 'current-state-version': { data: versions[name] ? { id: `sv-${versions[name]}` } : null } },
  });
  const api = await serve(({ url, headers }) => {
    if (headers.authorization !== 'Bearer canary-token') return { status: 401 };
    const failure = fault(url.pathname);
    if (failure) return failure;
    const [, current] = /^\/api\/v2\/workspaces\/(\w+)\/current-state-version$/.exec(url.pathname) ?? [];
    if (current)
      return json({ data: { attributes: { 'hosted-state-download-url': `${api.url}/download/${current}` } } });
    const last = url.pathname.split('/').at(-1);
    if (url.pathname.startsWith('/download/')) return { status: 307, headers: { location: `${archive.url}/${last}` } };
    if (last !== 'workspaces') return last in versions ? json({ data: workspace(last) }) : { status: 404 };
    const page = Number(url.searchParams.get('page[number]'));
    const data = Object.keys(versions)
      .slice(page * 2 - 2, page * 2)
      .map(workspace);
    return json({ data, meta: { pagination: { 'next-page': page === 1 ? 2 : null } } });
  });
  onTestFinished(() => Promise.all([api.close(), archive.close()]));
  const { host } = new URL(api.url);
  vi.stubEnv('APPDATA', undefined);
  vi.stubEnv(
    'HOME',
    folderWith({ '.terraform.d/credentials.tfrc.json': { credentials: { [host]: { token: 'canary-token' } } } }),
  );
  return { host, versions, downloads, read: (path = 'acme') => statesReader([`tfe://${host}/${path}`], {}) };
}

const ids = ({ byResource }) => [...byResource.keys()];

it('reads every page of workspaces, with their locks, and then only the one that changed', async () => {
  const { host, versions, downloads, read } = await organization();
  const reader = read();
  const states = await reader();
  expect([ids(states), states.locked]).toEqual([['sg/app', 'sg/db', 'sg/web'], [{ name: `tfe://${host}/acme/db` }]]);
  versions.web++;
  downloads.length = 0;
  await reader();
  expect(downloads).toEqual([{ path: '/web', token: undefined }]);
});

it("prefers the token in Terraform's variable", async () => {
  const { host, read } = await organization();
  vi.stubEnv(`TF_TOKEN_${host.replace(/[.:]/g, '_')}`, 'another');
  expect((await read()()).unreadable).toMatchObject([{ reason: 'the token was refused (401)' }]);
});

it.each([403, 404, 429])('names a state as unreadable, and reads the rest, on a %i', async (status) => {
  const { read } = await organization((path) => path === '/download/db' && { status, headers: { 'retry-after': '0' } });
  const states = await read()();
  expect([ids(states), states.unreadable]).toMatchObject([
    ['sg/app', 'sg/web'],
    [{ reason: expect.stringContaining(`(${status})`) }],
  ]);
  expect(JSON.stringify(states)).not.toContain('canary');
});

it('waits out a 429', async () => {
  const replies = [{ status: 429, headers: { 'retry-after': '0.1' } }];
  const { read } = await organization(() => replies.pop());
  expect(ids(await read('acme/app')())).toEqual(['sg/app']);
});

it('names a workspace that does not exist', async () => {
  const { read } = await organization();
  expect((await read('acme/typo')()).unreadable[0].reason).toContain('404');
});

it('gives up on a server that does not answer', async () => {
  const { host } = await organization(() => 'hang');
  await expect(hcpBackend({ hcp: 'acme', host }, {}, 100)()).rejects.toThrow('did not answer in time');
});

it.each([
  ['cloud', { name: 'db' }, 'db', {}],
  ['cloud', { tags: ['a'] }, 'app', undefined],
  ['remote', { prefix: 'd' }, 'b', {}],
])("reads the lock of a root module's %s backend with %j", async (type, workspaces, selected, lock) => {
  const { host: hostname } = await organization();
  const files = {
    ...backend(type, { hostname, organization: 'acme', workspaces }),
    '.terraform/environment': selected,
  };
  expect(await lockIn(folderWith(files), {})).toEqual(lock);
});
