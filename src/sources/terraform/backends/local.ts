import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { listFiles, nameOf, readBytes } from '../../../input/read.ts';
import { type Backend, parseLock, type StoredState } from './backend.ts';

const isState = (path: string): boolean =>
  /\.tfstate(\.json|\.gz)?$/.test(path) && !path.split(sep).includes('.terraform');

async function stored(file: string): Promise<StoredState> {
  const fetch = async (): Promise<{ bytes: Uint8Array }> => ({ bytes: await readBytes(file) });
  const stats = file === '-' ? undefined : await stat(file);
  if (!stats?.isFile()) return { name: nameOf(file), version: 'piped', fetch };
  const lock = await readFile(join(dirname(file), `.${basename(file)}.lock.info`)).then(parseLock, () => undefined);
  return { name: file, version: `${stats.mtimeMs} ${stats.size}`, lock, fetch };
}

/** A file, standard input, or every `*.tfstate` under a folder. */
export function localBackend(path: string): Backend {
  return async () => {
    const files = await listFiles(path);
    return Promise.all(files.filter((file) => file === path || isState(relative(path, file))).map(stored));
  };
}
