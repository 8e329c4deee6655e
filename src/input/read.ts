import { createReadStream, readFileSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { once } from 'es-toolkit';
import { InputError, mostBytes, tooLarge } from '../model/errors.ts';

const reasons: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EACCES: 'cannot be read: permission denied',
  EISDIR: 'is a folder, not a file',
  Z_BUF_ERROR: 'is cut short: its gzip data ends early',
  Z_DATA_ERROR: 'is damaged: its gzip data does not unpack',
};

function refusal(name: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code === undefined) throw error;
    if (error.code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(`${name}, unpacked,`);
    throw new InputError(`${name} ${reasons[error.code] ?? `cannot be read (${error.code})`}`);
  };
}

/** What to call a path, or `-`, in a message. */
export function nameOf(source: string): string {
  return source === '-' ? 'standard input' : source;
}

/** The bytes themselves, unless they are gzipped. */
export async function unpack(bytes: Uint8Array, name: string): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  // Gzip ends with the unpacked size. With room for it, zlib's thread never has to wait for this one.
  const statedSize = Buffer.concat([bytes.subarray(-4)], 4).readUInt32LE();
  const chunkSize = Math.min(statedSize, mostBytes) + 16_384;
  return promisify(gunzip)(bytes, { chunkSize, maxOutputLength: mostBytes }).catch(refusal(name));
}

/** All of a stream, such as a pipe or a download. It is not unpacked. With its size, it takes half the memory. */
export async function readStream(stream: AsyncIterable<Uint8Array>, name: string, expected = 0): Promise<Uint8Array> {
  let [bytes, size] = [Buffer.allocUnsafe(Math.min(expected, mostBytes)), 0];
  for await (const chunk of stream) {
    const needed = size + chunk.length;
    if (needed > mostBytes) throw tooLarge(name);
    if (needed > bytes.length) bytes = Buffer.concat([bytes], Math.min(2 * needed, mostBytes));
    bytes.set(chunk, size);
    size = needed;
  }
  return bytes.subarray(0, size);
}

const readStandardInput = once(() => readStream(process.stdin, nameOf('-')));

/** A file is read without yielding, so that unpacking is under way before the previous file's parse takes the thread. */
async function readPacked(source: string): Promise<Uint8Array> {
  if (source === '-') return readStandardInput();
  const stats = statSync(source);
  if (stats.size > mostBytes) throw tooLarge(source);
  return stats.isFile() ? readFileSync(source) : readStream(createReadStream(source), source);
}

/** A file, or standard input for `-`, unpacked. */
export async function readBytes(source: string): Promise<Uint8Array> {
  const name = nameOf(source);
  return unpack(await readPacked(source).catch(refusal(name)), name);
}

async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(refusal(folder));
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    // A link to a folder is not followed, since it may lead in a circle.
    const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
    return target?.isFile() ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Every file under a folder, sorted; or the path itself, where it is a file or `-`. */
export async function listFiles(path: string): Promise<string[]> {
  const isFolder = path !== '-' && (await stat(path).catch(refusal(path))).isDirectory();
  return isFolder ? (await filesUnder(path)).sort() : [path];
}
