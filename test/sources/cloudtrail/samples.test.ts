import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { diagnose } from '../../../src/engine/verdicts.ts';
import { noStates } from '../../../src/model/declaration.ts';
import { readEvents } from '../../../src/sources/cloudtrail/read-events.ts';

const samples = '../shared/samples/cloudtrail';
const files = existsSync(samples) ? readdirSync(samples) : [];

describe.skipIf(files.length === 0)('published records', () => {
  it.each(files)('%s gives no error and no alarm', async (file) => {
    const { calls, skipped } = await readEvents([join(samples, file)], {});
    const { findings, pending } = await diagnose(calls, { states: async () => noStates }, Date.now());
    expect(calls).toHaveLength(/SecurityGroup|VpnConnection/.test(file) ? 1 : 0);
    expect([...skipped, ...pending, ...findings.filter(({ severity }) => severity !== 'info')]).toEqual([]);
  });
});
