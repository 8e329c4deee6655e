import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { decodeText } from '../input/json.ts';
import { nameOf, readBytes } from '../input/read.ts';
import { InputError } from '../model/errors.ts';
import { isRemote, type StateSource } from '../sources/terraform/state-source.ts';
import type { Config } from './config.ts';
import { defaults } from './defaults.ts';

const usualPaths = ['tfmedic.yml', 'tfmedic.yaml'];
const mostKilobytes = 256;

function beside(file: string, source: StateSource): StateSource {
  const isRelative = typeof source === 'string' && source !== '-' && !isRemote(source) && !isAbsolute(source);
  return isRelative ? join(dirname(file), source) : source;
}

/** Without a path: `tfmedic.yml` in the working folder if it is there, and otherwise the defaults. */
export async function loadConfig(path = usualPaths.find((usual) => existsSync(usual))): Promise<Config> {
  if (path === undefined) return defaults;
  const name = nameOf(path);
  const bytes = await readBytes(path);
  if (bytes.length > mostKilobytes * 1024) {
    throw new InputError(`${name} is larger than the limit of ${mostKilobytes} KB for a configuration`);
  }
  const [{ parseYaml }, { parseConfig }] = await Promise.all([import('./yaml.ts'), import('./config.ts')]);
  const config = parseConfig(parseYaml(decodeText(bytes), name), name);
  const skipStates = config.skipStates.map((name) => (name.startsWith('*') ? name : String(beside(path, name))));
  return { ...config, skipStates, states: config.states.map((source) => beside(path, source)) };
}
