import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, onTestFinished, test, vi } from 'vitest';
import { minute } from '../src/model/time.ts';
import { listRepairs } from '../src/repair/journal.ts';
import { readSnapshots } from '../src/sources/account/snapshot.ts';
import { dynamoStore } from '../src/store/dynamodb.ts';
import { localStore } from '../src/store/local.ts';
import { reportOf, tfmedic } from './cli/run.ts';
import { startEc2Server } from './support/ec2-server.ts';
import { guardForTest } from './support/guard/for-test.ts';
import { tableName } from './support/guard/table.ts';

/** What release 0.1.0 stored during a hand-over of tcp 443 from 10.1.0.0/16 and 10.2.0.0/16. */
const file = (name) => join(import.meta.dirname, 'fixtures/format-1', name);
const json = (name) => JSON.parse(readFileSync(file(name), 'utf8'));
const journalled = json('tfmedic/repairs.items/50aacc51-1.json').value;
const standInIds = (name) =>
  json(name).SecurityGroupRules.flatMap((rule) =>
    rule.Description?.startsWith('tfmedic') ? rule.SecurityGroupRuleId : [],
  );

test('every item of the table opens whole, and the guard goes on from it without a new alert', async () => {
  const rows = json('table.json');
  const { finding, openedAt } = JSON.parse(rows.find(({ pk }) => pk.S === 'findings').value.S);
  const guard = await guardForTest({ account: {} });
  guard.setClock(openedAt + minute);
  for (const Item of rows) await guard.cloud.table.client.send(new PutItemCommand({ TableName: tableName, Item }));
  vi.useFakeTimers({ toFake: ['Date'], now: openedAt });
  vi.stubEnv('AWS_ENDPOINT_URL', guard.cloud.url);
  onTestFinished(() => void (vi.useRealTimers() && vi.unstubAllEnvs()));

  const store = dynamoStore(tableName, {});
  for (const { pk, sk, value } of rows)
    expect((await store.get({ partition: pk.S, key: sk.S })).value).toEqual(JSON.parse(value.S));
  expect((await reportOf(['findings'])).findings).toEqual([finding]);
  await guard.sweep(2);
  expect(guard.told()).toEqual([`resolved ${finding.cause}`]);
});

test('a snapshot opens whole', async () => {
  const [snapshot] = await readSnapshots([file('applied.json')]);
  const { groups, tables } = await snapshot.read('everything');
  const { SecurityGroupRules, RouteTables, tfmedic: header } = json('applied.json');
  expect(snapshot).toMatchObject({ account: header.account, region: header.region });
  expect(groups.flatMap(({ rules }) => rules.map(({ id }) => id)).sort()).toEqual(
    SecurityGroupRules.map((rule) => rule.SecurityGroupRuleId).sort(),
  );
  expect(tables.map(({ id }) => id)).toEqual(RouteTables.map((table) => table.RouteTableId));
});

test('the journal opens whole', async () => {
  expect(await listRepairs(localStore(file('tfmedic')))).toEqual([journalled]);
});

async function commandOn(snapshot, hasJournal) {
  const server = await startEc2Server(json(snapshot));
  const home = mkdtempSync(join(tmpdir(), 'tfmedic-format-'));
  onTestFinished(() => server.close().then(() => rmSync(home, { recursive: true })));
  if (hasJournal) cpSync(file('tfmedic'), join(home, 'tfmedic'), { recursive: true });
  return (...args) => tfmedic(args, { env: { AWS_ENDPOINT_URL: server.url, XDG_STATE_HOME: home } });
}

test('its repair can be undone before the apply, and not after', async () => {
  const { stdout } = await (await commandOn('handed-over.json', true))('undo', journalled.id);
  expect(stdout).toMatch(
    new RegExp(`authorize.*10.1.0.0/16.*10.2.0.0/16.*\n.*revoke.*${standInIds('handed-over.json').join(' ')}`),
  );
  expect(stdout).not.toContain('Risk');
  expect((await (await commandOn('applied.json', true))('undo', journalled.id)).stdout).toMatch(/^REFUSED/);
});

test.each([true, false])('its stand-ins go after the apply, at no risk (with the journal: %s)', async (hasJournal) => {
  const run = await commandOn('applied.json', hasJournal);
  const { stdout } = await run('repair', file('events.json'), '--state', file('applied.tfstate'));
  expect(stdout).toMatch(new RegExp(`^DRY-RUN.*\n.*\n.*revoke.*${standInIds('applied.json').join(' ')}`));
  expect(stdout).not.toContain('Risk');
});

test('an audit knows its stand-ins', async () => {
  const { findings } = await reportOf([
    'audit',
    '--snapshot',
    file('applied.json'),
    '--state',
    file('applied.tfstate'),
  ]);
  expect(findings).toMatchObject([{ cause: 'forgotten-stand-in', severity: 'high', confidence: 'likely' }]);
});
