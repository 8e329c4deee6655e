import { afterEach, expect, test, vi } from 'vitest';
import { defaults } from '../../src/config/defaults.ts';
import { deliver } from '../../src/guard/deliver.ts';
import { updateFinding } from '../../src/store/findings.ts';
import { localStore } from '../../src/store/local.ts';
import { folderWith } from '../sources/terraform/files.ts';

afterEach(() => vi.useRealTimers());

/** An open finding, and a runtime with one channel. */
async function owing() {
  const store = localStore(folderWith({}));
  const finding = { id: 'f', severity: 'high', resource: { id: 'sg-1' }, rules: [], addresses: [], events: [] };
  const { value } = await updateFinding(store, 'f', () => ({ finding, count: 1, histories: {}, told: {} }));
  const channel = { name: 'sns', digests: true, accepts: () => true, send: vi.fn(async () => undefined) };
  const runtime = { store, config: defaults, channels: [channel], timers: vi.fn(), count() {} };
  return { channel, runtime, delivery: () => deliver(runtime, [value]) };
}

test('of two senders at once, one sends and the other comes back later', async () => {
  const { channel, runtime, delivery } = await owing();
  expect(await Promise.all([delivery(), delivery()])).toEqual([[], ['f']]);
  expect([channel.send.mock.calls.length, runtime.timers.mock.calls.length]).toEqual([1, 1]);
});

test('a sender that read a finding before another sent it does not send it again', async () => {
  const { channel, delivery } = await owing();
  expect([await delivery(), await delivery()]).toEqual([[], []]);
  expect(channel.send).toHaveBeenCalledOnce();
});

test('the turn of a sender that died lapses', async () => {
  const { channel, delivery } = await owing();
  channel.send.mockReturnValueOnce(new Promise(() => {}));
  void delivery();
  await vi.waitFor(() => expect(channel.send).toHaveBeenCalled());
  expect(await delivery()).toEqual(['f']);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 181_000 });
  expect(await delivery()).toEqual([]);
});
