import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { writeWhole } from '../input/write.ts';
import { InputError } from '../model/errors.ts';
import { checkFormat, formatVersion, type Item, type Key, type Store } from './store.ts';

type Saved<T> = Item<T> & { format: number; expiresAt?: number };

const extension = '.json';

/** Does something to a file of the journal, and names the cause where that fails. */
function onFile<T>(file: string, verb: 'read' | 'written', act: () => T): T {
  try {
    return act();
  } catch (error) {
    if (error instanceof SyntaxError)
      throw new InputError(`The journal file ${file} is cut short or damaged. Move it away, and run the command again`);
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    if (!cause) throw error;
    throw new InputError(
      `The journal file ${file} cannot be ${verb}: ${cause}. No step is taken without it. Mend that, or set XDG_STATE_HOME to another folder`,
    );
  }
}

/** A store in a folder: a subfolder per partition, and a JSON file per item. */
export function localStore(folder: string): Store {
  const folderOf = (partition: string): string => join(folder, `${encodeURIComponent(partition)}.items`);
  const fileOf = ({ partition, key }: Key): string => join(folderOf(partition), encodeURIComponent(key) + extension);

  function read<T>(at: Key): Item<T> | undefined {
    const file = fileOf(at);
    if (!existsSync(file)) return undefined;
    const { format, expiresAt, ...item }: Saved<T> = onFile(file, 'read', () => JSON.parse(readFileSync(file, 'utf8')));
    checkFormat(format, at);
    return expiresAt === undefined || expiresAt > Date.now() ? item : undefined;
  }

  return {
    get: async (at) => read(at),
    async list<T>(partition: string, last = Number.POSITIVE_INFINITY) {
      const path = folderOf(partition);
      const names = existsSync(path) ? onFile(path, 'read', () => readdirSync(path)) : [];
      return names
        .filter((name) => name.endsWith(extension))
        .map((name) => decodeURIComponent(name.slice(0, -extension.length)))
        .sort()
        .flatMap((key) => read<T>({ partition, key }) ?? [])
        .slice(-last);
    },
    async put(at, value, { ifRevision, expiresAt } = {}) {
      if (ifRevision !== undefined && ifRevision !== (read(at)?.revision ?? null)) return undefined;
      const saved: Saved<unknown> = { format: formatVersion, key: at.key, revision: randomUUID(), expiresAt, value };
      onFile(fileOf(at), 'written', () => writeWhole(fileOf(at), JSON.stringify(saved), 0o600));
      return saved.revision;
    },
    async delete(at, { ifRevision } = {}) {
      if (ifRevision && ifRevision !== (read(at)?.revision ?? ifRevision)) return false;
      onFile(fileOf(at), 'written', () => rmSync(fileOf(at), { force: true }));
      return true;
    },
  };
}
