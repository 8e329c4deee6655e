import { buffer } from 'node:stream/consumers';
import { getObject, listObjects, parseS3Url, type S3Entry, s3Client, s3Url } from '../../../aws/s3.ts';
import type { AwsSettings } from '../../../aws/settings.ts';
import { readStream, unpack } from '../../../input/read.ts';
import { mostBytes, tooLarge } from '../../../model/errors.ts';
import type { S3Source } from '../state-source.ts';
import { type Backend, inTurn, type Lock, parseLock, type StoredState } from './backend.ts';

const lockSuffix = '.tflock';

/** One key, or every state under a prefix, with their workspaces. A listing gives each one's ETag and lock file. */
export function s3Backend(source: S3Source, aws: AwsSettings): Backend {
  const { s3, region = aws.region, role = aws.role, workspaceKeyPrefix = 'env:', lockTable } = source;
  const settings = { ...aws, region, role };
  const client = s3Client(settings);
  const { bucket, key } = parseS3Url(s3);
  const isPrefix = key === '' || key.endsWith('/');

  function isWanted(entry: S3Entry): boolean {
    const inWorkspace = entry.key.slice(workspaceKeyPrefix.length + 1).replace(/^[^/]+\//, '');
    if (!isPrefix) return entry.key === key || (entry.key.startsWith(`${workspaceKeyPrefix}/`) && inWorkspace === key);
    return !/(\/|\.tflock|\.backup)$/.test(entry.key) && (entry.key.startsWith(key) || inWorkspace.startsWith(key));
  }

  async function lockOf(entry: S3Entry, keys: Set<string>): Promise<Lock | undefined> {
    if (keys.has(entry.key + lockSuffix)) {
      const lock = getObject(client, { bucket, key: entry.key + lockSuffix });
      return lock.then(async ({ body }) => parseLock(await buffer(body))).catch(() => ({}));
    }
    return lockTable
      ? (await import('./lock-table.ts')).tableLock(lockTable, `${bucket}/${entry.key}`, settings)
      : undefined;
  }

  async function fetch(entry: S3Entry): ReturnType<StoredState['fetch']> {
    const name = s3Url(entry);
    if ((entry.size ?? 0) > mostBytes) throw tooLarge(name);
    const { body, modifiedAt } = await getObject(client, entry);
    return { bytes: await unpack(await readStream(body, name, entry.size), name), writtenAt: modifiedAt };
  }

  return async () => {
    const workspaces = `${workspaceKeyPrefix}/`;
    const prefixes = isPrefix && (workspaces.startsWith(key) || key.startsWith(workspaces)) ? [key] : [key, workspaces];
    const entries = (await Promise.all(prefixes.map((prefix) => listObjects(client, { bucket, key: prefix })))).flat();
    const keys = new Set(entries.map((entry) => entry.key));
    return entries.filter(isWanted).map((entry) => ({
      name: s3Url(entry),
      version: entry.etag ?? '',
      lock: () => lockOf(entry, keys),
      optional: isPrefix && !entry.key.endsWith('.tfstate'),
      fetch: () => inTurn(entry.size, () => fetch(entry)),
    }));
  };
}
