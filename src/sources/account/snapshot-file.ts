import { relative } from 'node:path';
import { isPlainObject } from 'es-toolkit';
import { parseJson } from '../../input/json.ts';
import { listFiles, nameOf, readBytes } from '../../input/read.ts';
import type { Scope } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { type Descriptions, kinds } from './descriptions.ts';

export const snapshotFormat = 1;

/** What `aws ec2 describe-*` prints, or what `tfmedic snapshot` saves: several such answers in one, under a header. */
export interface SnapshotContent extends Descriptions {
  tfmedic?: Scope & { format: number; takenAt: string };
  NextToken?: string;
}

export interface SnapshotFile {
  name: string;
  content: SnapshotContent;
}

const wayOut = 'Save one with `tfmedic snapshot`, or with `aws ec2 describe-security-groups --output json`';

function toSnapshotFile(value: unknown, name: string): SnapshotFile | undefined {
  if (!isPlainObject(value) || !kinds.some((kind) => Array.isArray(value[kind]))) return undefined;
  if (value.tfmedic && value.tfmedic.format !== snapshotFormat) {
    throw new InputError(`${name} was saved in another format than this tfmedic reads. Upgrade, or save it again`);
  }
  return { name, content: value };
}

/** A folder may hold other things, but a broken `.json` file could be a part of the snapshot. */
async function readFile(path: string, inFolder: boolean): Promise<SnapshotFile | undefined> {
  try {
    return toSnapshotFile(parseJson(await readBytes(path), nameOf(path)), nameOf(path));
  } catch (error) {
    if (inFolder && !/\.json(\.gz)?$/i.test(path)) return undefined;
    throw error;
  }
}

export async function readSnapshotFiles(path: string): Promise<SnapshotFile[]> {
  const files: SnapshotFile[] = [];
  for (const file of await listFiles(path)) {
    const isHidden = /(^|[\\/])\./.test(relative(path, file));
    const read = isHidden ? undefined : await readFile(file, file !== path);
    if (read) files.push(read);
  }
  if (files.length === 0) throw new InputError(`${nameOf(path)} holds no \`aws ec2 describe-*\` output. ${wayOut}`);
  return files;
}
