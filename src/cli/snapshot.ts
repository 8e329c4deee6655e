import { join } from 'node:path';
import pMap from 'p-map';
import type { AwsSettings } from '../aws/settings.ts';
import { InputError } from '../model/errors.ts';
import { describeTarget, targetsOf } from '../sources/account/ec2.ts';
import { takeSnapshot } from '../sources/account/save-snapshot.ts';
import { save } from './output.ts';
import { say } from './stderr.ts';

export async function runSnapshot(
  folder: string,
  { profile, region, role }: { profile?: string; region?: string[]; role?: string[] },
): Promise<void> {
  const { targets, notChecked } = await targetsOf({ profile }, region, role);
  async function saveTarget(target: AwsSettings): Promise<void> {
    try {
      const { account, region, text, refused = [] } = await takeSnapshot(target, Date.now());
      const name = `${[account, region].filter(Boolean).join('-')}.json`;
      save(join(folder, name), text);
      for (const action of refused) say(`${name} lacks what ${action} gives, since the credentials may not call that.`);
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
