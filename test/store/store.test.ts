import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { range } from 'es-toolkit';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { dynamoStore } from '../../src/store/dynamodb.ts';
import { openFindingsAbout, updateFinding } from '../../src/store/findings.ts';
import { localStore } from '../../src/store/local.ts';
import { type Store, update } from '../../src/store/store.ts';
import { startCloud } from '../support/guard/cloud.ts';

const at = { partition: 'things', key: 'one' };

async function inDynamoDb() {
  const cloud = await startCloud(Date.now);
  vi.stubEnv('AWS_ENDPOINT_URL', cloud.url);
  async function makeNewer() {
    const [row] = await cloud.table.rows();
    await cloud.table.client.send(new PutItemCommand({ TableName: 'tfmedic', Item: { ...row, format: { N: '2' } } }));
  }
  return { store: dynamoStore('tfmedic', {}), cloud, makeNewer, close: cloud.close };
}

async function inFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-store-'));
  function makeNewer() {
    const file = join(
      folder,
      readdirSync(folder, { recursive: true }).find((name) => name.endsWith('.json')),
    );
    writeFileSync(file, readFileSync(file, 'utf8').replace('"format":1', '"format":2'));
  }
  return { store: localStore(folder), makeNewer, close: () => rmSync(folder, { recursive: true }) };
}

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ['DynamoDB', inDynamoDb],
  ['a folder', inFolder],
])('a store in %s', (_, open) => {
  let store: Store;
  let opened: Awaited<ReturnType<typeof open>>;
  beforeEach(async () => {
    opened = await open();
    store = opened.store;
    return opened.close;
  });

  test('lists a partition in the order of its keys, whatever signs they hold', async () => {
    for (const key of ['b', '../a', 'c d/é']) await store.put({ partition: '..', key }, key);
    await store.put(at, 'elsewhere');
    expect((await store.list('..')).map(({ value }) => value)).toEqual(['../a', 'b', 'c d/é']);
    expect((await store.list('..', 2)).map(({ key }) => key)).toEqual(['b', 'c d/é']);
    expect(await store.list('none')).toEqual([]);
  });

  test('writes and deletes only at the revision that was read', async () => {
    const first = await store.put(at, 1, { ifRevision: null });
    expect(await store.put(at, 2, { ifRevision: null })).toBeUndefined();
    const second = await store.put(at, 3, { ifRevision: first });
    expect(await store.put(at, 4, { ifRevision: first })).toBeUndefined();
    expect(await store.delete(at, { ifRevision: first })).toBe(false);
    expect(await store.get(at)).toEqual({ key: 'one', value: 3, revision: second });
    expect(await store.delete(at, { ifRevision: second })).toBe(true);
    expect(await store.get(at)).toBeUndefined();
  });

  test('takes an expired item for absent, although it is still there', async () => {
    const revision = await store.put(at, 1, { expiresAt: Date.now() - 2000 });
    expect(await store.get(at)).toBeUndefined();
    expect(await store.list('things')).toEqual([]);
    expect(await store.put(at, 2, { ifRevision: revision })).toBeUndefined();
    expect(await store.put(at, 2, { ifRevision: null })).toBeDefined();
  });

  test('keeps values past 400 KB, and lists past one page', async () => {
    const rules = range(20_000).map((port) => ({ direction: 'ingress', protocol: 'tcp', port, peer: '10.0.0.0/8' }));
    await store.put(at, rules);
    expect((await store.get(at)).value).toEqual(rules);
    for (const key of range(15)) await store.put({ partition: 'wide', key: `${key}` }, 'x'.repeat(90_000));
    expect(await store.list('wide')).toHaveLength(15);
  });

  test('refuses an item in a newer format', async () => {
    await store.put(at, 1);
    await opened.makeNewer();
    await expect(store.get(at)).rejects.toThrow('things/one has format 2, and this tfmedic reads up to 1');
    await expect(store.list('things')).rejects.toThrow('Upgrade');
  });

  test('loses none of several updates at once', async () => {
    await Promise.all(range(8).map(() => update(store, at, (count = 0) => count + 1)));
    expect((await store.get(at)).value).toBe(8);
  });

  test.each([
    ['nothing', null],
    ['an older revision', { key: 'one', value: 1, revision: 'old' }],
  ])('updates what is really there when the guess was %s', async (_, guess) => {
    await store.put(at, 5);
    expect((await update(store, at, (count = 0) => count + 1, { guess })).value).toBe(6);
    expect((await update(store, at, (count) => (count === 6 ? 7 : undefined), { guess })).value).toBe(7);
  });
});

test('a conditional write whose answer was lost counts as done when the SDK sends it again', async () => {
  const { store, cloud, close } = await inDynamoDb();
  cloud.fault = async (_, carryOut) => (cloud.requests.length === 1 ? (await carryOut()) && 'reset' : undefined);
  expect(await store.put(at, 1, { ifRevision: null })).toBeDefined();
  expect(cloud.requests).toHaveLength(2);
  await close();
});

test('open findings are found by their id, their resource, or the id of an event or request', async () => {
  const { store, close } = await inFolder();
  const finding = (id) => ({
    id,
    resource: { id: 'sg-1' },
    events: [{ id: `event ${id}`, requestId: `request ${id}` }],
  });
  await updateFinding(store, 'a', () => ({ finding: finding('a') }));
  await updateFinding(store, 'b', () => ({ finding: finding('b'), resolved: { at: Date.now() } }));
  for (const id of ['a', 'sg-1', 'event a', 'request a'])
    expect(await openFindingsAbout(store, [id])).toEqual([finding('a')]);
  expect(await openFindingsAbout(store, ['request b', 'sg-2'])).toEqual([]);
  close();
});
