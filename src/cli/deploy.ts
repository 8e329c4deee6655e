import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { type Package, packageOf } from '../../infra/package.ts';
import type { AwsSettings } from '../aws/settings.ts';
import { defaults } from '../config/defaults.ts';
import { loadConfig } from '../config/load.ts';
import { deploy } from '../deploy/deploy.ts';
import { InputError } from '../model/errors.ts';
import { say } from './stderr.ts';

/** From dist/cli/, where this runs. */
const builtFunctions = '../functions.zip';

async function save(files: Package, folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    for (const [name, contents] of Object.entries(files)) {
      await writeFile(join(folder, name), contents);
      process.stdout.write(`${join(folder, name)}\n`);
    }
  } catch (error) {
    throw new InputError(`${folder} cannot be written (${(error as NodeJS.ErrnoException).code})`);
  }
}

export async function runDeploy({
  config: path,
  output,
  ...aws
}: AwsSettings & { config?: string; output?: string }): Promise<void> {
  const config = await loadConfig(path);
  const files = packageOf(unzipSync(await readFile(new URL(builtFunctions, import.meta.url))), config);
  if (output) return save(files, output);

  const { topic } = await deploy(aws, { files, unconfigured: config === defaults, onStep: say });
  process.stdout.write(
    [
      `tfmedic is deployed, with repair ${config.repair.mode}. Findings and alarms go to ${topic}`,
      'Subscribe to it, then check the set-up with `tfmedic doctor`:',
      `  aws sns subscribe --region ${topic.split(':')[3]} --topic-arn ${topic} --protocol email --notification-endpoint ADDRESS\n`,
    ].join('\n'),
  );
}
