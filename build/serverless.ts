import { lambdasOf, runtime } from '../infra/functions.ts';
import { packageOf } from '../infra/package.ts';
import { surroundings } from '../infra/template.ts';
import type { Config } from '../src/config/config.ts';
import { loadConfig } from '../src/config/load.ts';
import { stackName } from '../src/guard/names.ts';
import { writeWhole } from '../src/input/write.ts';
import { bundleFunctions } from './functions.ts';

/** Serverless's command line. */
interface Options {
  param?: string[];
}

const artifact = '.serverless/functions.zip';

function configOf({ param }: Options): Promise<Config> {
  return loadConfig(param?.find((text) => text.startsWith('config='))?.slice('config='.length));
}

export async function parts(options: Options): Promise<object> {
  const config = await configOf(options);
  const functions = Object.fromEntries(lambdasOf(config));
  return { stackName, runtime, artifact, functions, resources: surroundings(config) };
}

/** From the source, so `osls deploy` never ships an old build. */
export async function writeArtifact(options: Options): Promise<void> {
  writeWhole(artifact, packageOf(await bundleFunctions(), await configOf(options))['functions.zip']);
}
