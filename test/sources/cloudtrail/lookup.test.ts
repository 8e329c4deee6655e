import { afterEach, expect, it, vi } from 'vitest';
import { eventHistory, lookupHistory, recentCalls } from '../../../src/sources/cloudtrail/lookup.ts';
import { startHistoryServer } from './history-server.ts';
import { record } from './records.ts';

const deletes = (count, groupId = 'sg-1') =>
  Array.from({ length: count }, () => record('DeleteSecurityGroup', { groupId }));

async function historyOf(records, options) {
  const server = await startHistoryServer(records, options);
  vi.stubEnv('AWS_ENDPOINT_URL_CLOUDTRAIL', server.url);
  return server;
}

afterEach(() => vi.unstubAllEnvs());

it("pages through one resource's calls, up to a bound", async () => {
  const { requests } = await historyOf([...deletes(400), ...deletes(3, 'sg-2')]);
  const calls = await lookupHistory({}, vi.fn())('sg-1');
  expect(calls.map((call) => call.resource)).toEqual(Array(300).fill('sg-1'));
  expect(requests.map((request) => request.MaxResults)).toEqual(Array(6).fill(50));
});

it('gives no calls, and the reason, where the history is denied', async () => {
  await historyOf([], { fault: 'AccessDeniedException' });
  const onFailure = vi.fn();
  expect(await lookupHistory({}, onFailure)('sg-1')).toEqual([]);
  expect(onFailure).toHaveBeenCalledWith('sg-1', expect.stringContaining('Access denied'));
});

it("reads a quiet account's recent calls in one request", async () => {
  const old = record('DeleteSecurityGroup', { groupId: 'sg-2' }, { eventTime: '2026-11-01T09:00:00Z' });
  const { requests } = await historyOf([old, ...deletes(2)]);
  expect((await recentCalls(eventHistory({}), { since: Date.parse('2026-12-01'), mostPages: 1 })).calls).toHaveLength(
    2,
  );
  expect(requests).toHaveLength(1);
});

it('asks a busy account name by name, and says where it stopped', async () => {
  const lookup = async ({ attribute }) => ({
    calls: attribute.AttributeValue === 'DeleteSecurityGroup' ? ['a call'] : [],
    skipped: [],
    truncated: ['false', 'DeleteSecurityGroup'].includes(attribute.AttributeValue),
  });
  expect(await recentCalls(lookup, { mostPages: 1 })).toMatchObject({
    calls: ['a call'],
    skipped: [{ what: 'older DeleteSecurityGroup calls' }],
  });
});
