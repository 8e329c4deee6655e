import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { decodeText, parseJson } from '../input/json.ts';
import { nameOf, readBytes } from '../input/read.ts';
import { objectOf } from '../input/values.ts';
import { InputError } from '../model/errors.ts';
import { isRemote, type StateSource } from '../sources/terraform/state-source.ts';
import type { Config, Known } from './config.ts';
import { defaults } from './defaults.ts';

const usualPaths = ['tfmedic.yml', 'tfmedic.yaml'];
const mostKilobytes = 256;

function beside(file: string, source: StateSource): StateSource {
  const isRelative = typeof source === 'string' && source !== '-' && !isRemote(source) && !isAbsolute(source);
  return isRelative ? join(dirname(file), source) : source;
}

async function readConfig(path: string): Promise<Config> {
  const name = nameOf(path);
  const bytes = await readBytes(path);
  if (bytes.length > mostKilobytes * 1024) {
    throw new InputError(`${name} is larger than the limit of ${mostKilobytes} KB for a configuration`);
  }
  const [{ parseYaml }, { parseConfig }] = await Promise.all([import('./yaml.ts'), import('./config.ts')]);
  const config = parseConfig(parseYaml(decodeText(bytes), name), name);
  const skipStates = config.skipStates.map((name) => (name.startsWith('*') ? name : String(beside(path, name))));
  const baseline = typeof config.baseline === 'string' ? String(beside(path, config.baseline)) : config.baseline;
  return { ...config, baseline, skipStates, states: config.states.map((source) => beside(path, source)) };
}

/** Without a path: `tfmedic.yml` in the working folder if it is there, and otherwise the defaults. */
export async function loadConfig(
  path = usualPaths.find((usual) => existsSync(usual)),
  baseline?: string | Known[],
): Promise<Config> {
  const config: Config = path === undefined ? defaults : await readConfig(path);
  const file = baseline ?? config.baseline;
  if (typeof file !== 'string') return file ? { ...config, baseline: file } : config;
  const { known } = objectOf(parseJson(await readBytes(file), file));
  if (!Array.isArray(known)) throw new InputError(`${file} is not a baseline. Make one with --write-baseline`);
  return { ...config, baseline: (await import('./config.ts')).parseConfig({ baseline: known }, file).baseline };
}
