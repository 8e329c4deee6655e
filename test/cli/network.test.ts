import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startEc2Server } from '../support/ec2-server.ts';
import { network, networkState } from '../support/network-account.ts';
import { reportOf, tfmedic } from './run.ts';

async function setUp(fault?) {
  const server = await startEc2Server(network, { fault });
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-network-'));
  onTestFinished(() => server.close().then(() => rmSync(folder, { recursive: true })));
  const state = join(folder, 'main.tfstate');
  writeFileSync(state, JSON.stringify(networkState));
  const options = { env: { AWS_ENDPOINT_URL: server.url } };
  return {
    audit: (...args) => reportOf(['audit', '--state', state, ...args], options),
    snapshot: () => tfmedic(['snapshot', folder], options),
  };
}

test('a snapshot has routes and ACLs, and gives the verdict that the account gives', async () => {
  const { audit, snapshot } = await setUp();
  const saved = (await snapshot()).stdout.trim();
  const [live, offline] = [await audit(), await audit('--snapshot', saved)];
  expect(live.causes).toEqual(expect.arrayContaining(['route-missing', 'rule-missing']));
  expect(offline.causes).toEqual(live.causes);
});

test('a snapshot without them opens, and they count as not checked', async () => {
  const { audit, snapshot } = await setUp();
  const saved = (await snapshot()).stdout.trim();
  const { NetworkAcls, RouteTables, ...rest } = JSON.parse(readFileSync(saved, 'utf8'));
  writeFileSync(saved, JSON.stringify({ ...rest, RouteTables: RouteTables.map(({ Routes, ...table }) => table) }));
  const { causes, notChecked } = await audit('--snapshot', saved);
  expect(causes).toEqual([]);
  expect(notChecked.map(({ what }) => what)).toEqual(['the live routes', 'the live rules of network ACLs']);
});

test('a role that may not read ACLs is told the right that it lacks, and the rest is judged', async () => {
  const { audit, snapshot } = await setUp(
    ({ action }) => action === 'DescribeNetworkAcls' && { code: 'UnauthorizedOperation' },
  );
  const { causes, notChecked, status } = await audit();
  expect(causes).toContain('route-missing');
  expect(causes).not.toContain('rule-missing');
  expect([status, notChecked]).toMatchObject([2, [{ reason: expect.stringContaining('ec2:DescribeNetworkAcls') }]]);
  expect((await snapshot()).stderr).toContain('ec2:DescribeNetworkAcls');
});
