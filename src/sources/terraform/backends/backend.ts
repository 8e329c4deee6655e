import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { Mutex } from 'es-toolkit';
import { parseJson } from '../../../input/json.ts';
import { listFiles, nameOf, readBytes } from '../../../input/read.ts';
import { objectOf, textOf } from '../../../input/values.ts';

export interface Lock {
  who?: string;
  since?: number;
}

/** One state as a backend lists it. */
export interface StoredState {
  name: string;
  /** Changes when the state does. */
  version: string;
  /** It may take a request, so it is asked only of the states that matter. */
  lock?(): Promise<Lock | undefined>;
  /** It was found under a prefix, where not every file need be a state. */
  optional?: boolean;
  fetch(): Promise<{ bytes: Uint8Array; writtenAt?: number }>;
}

/** Lists what a source holds now. It is called again for every reading. */
export type Backend = () => Promise<StoredState[]>;

/** A lock that cannot be parsed is held all the same. */
export function parseLock(bytes: Uint8Array): Lock {
  try {
    const { Who, Created } = objectOf(parseJson(bytes, 'lock'));
    return { who: textOf(Who), since: Date.parse(textOf(Created) ?? '') || undefined };
  } catch {
    return {};
  }
}

export const leastLargeBytes = 16 * 2 ** 20;
const large = new Mutex();

/** Large states are fetched one at a time, so that only one is in memory. */
export async function inTurn<T>(size: number | undefined, fetch: () => Promise<T>): Promise<T> {
  if ((size ?? 0) < leastLargeBytes) return fetch();
  await large.acquire();
  return fetch().finally(() => large.release());
}

const isState = (path: string): boolean =>
  /\.tfstate(\.json|\.gz)?$/.test(path) && !path.split(sep).includes('.terraform');

async function stored(file: string): Promise<StoredState> {
  const fetch = async (): Promise<{ bytes: Uint8Array }> => ({ bytes: await readBytes(file) });
  const stats = file === '-' ? undefined : await stat(file);
  if (!stats?.isFile()) return { name: nameOf(file), version: 'piped', fetch };
  const lock = () => readFile(join(dirname(file), `.${basename(file)}.lock.info`)).then(parseLock, () => undefined);
  return { name: file, version: `${stats.mtimeMs} ${stats.size}`, lock, fetch };
}

/** A file, standard input, or every `*.tfstate` under a folder. */
export function localBackend(path: string): Backend {
  return async () => {
    const files = await listFiles(path);
    return Promise.all(files.filter((file) => file === path || isState(relative(path, file))).map(stored));
  };
}
