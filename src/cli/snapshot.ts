import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import type { AwsSettings } from '../aws/settings.ts';
import { InputError } from '../model/errors.ts';
import { describeTarget, targetsOf } from '../sources/account/regions.ts';
import { takeSnapshot } from '../sources/account/save-snapshot.ts';
import { say } from './stderr.ts';

/** By way of a hidden file, so that an interrupted run leaves the earlier snapshot whole. */
async function save(folder: string, name: string, text: string): Promise<void> {
  const draft = join(folder, `.${name}.tmp`);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(draft, text);
    await rename(draft, join(folder, name));
  } catch (error) {
    throw new InputError(`${folder} cannot be written (${(error as NodeJS.ErrnoException).code})`);
  }
}

export async function runSnapshot(
  folder: string,
  { profile, region, role }: { profile?: string; region?: string[]; role?: string[] },
): Promise<void> {
  const { targets, notChecked } = await targetsOf({ profile }, region, role);
  async function saveTarget(target: AwsSettings): Promise<void> {
    try {
      const { account, region, text } = await takeSnapshot(target, Date.now());
      const name = `${[account, region].filter(Boolean).join('-')}.json`;
      await save(folder, name, text);
      process.stdout.write(`${join(folder, name)}\n`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notChecked.push({ what: describeTarget(target), reason: error.message });
    }
  }
  await pMap(targets, saveTarget, { concurrency: 4 });
  for (const { what, reason } of notChecked) say(`${what} was not saved: ${reason}`);
  if (notChecked.length > 0) process.exitCode = 2;
}
