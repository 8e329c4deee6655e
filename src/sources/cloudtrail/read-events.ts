import pMap from 'p-map';
import { explainAwsError } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import { listFiles, nameOf, readBytes, readStream, unpack } from '../../input/read.ts';
import { InputError } from '../../model/errors.ts';
import { type Events, parseEvents, WrongFile } from './log-file.ts';

export interface ReadEvents extends Events {
  /** A log file could not be read, so calls may be missing. */
  damaged: boolean;
}

interface LogFile {
  name: string;
  read(): Promise<Uint8Array>;
}

/** Enough for unpacking or downloading to keep ahead of parsing, and few enough to bound memory. */
const filesAtOnce = { local: 2, s3: 16 };

/** Digests, and what other services write to the same tree. */
const besideTheTrail = /AWSLogs\/(o-\w+\/)?\d{12}\/(?!CloudTrail\/)[^/]+\/|CloudTrail-Digest|\/\.[^/]*$|\/$/;

export const isS3Url = (source: string): boolean => source.startsWith('s3://');

async function localFiles(source: string): Promise<LogFile[]> {
  return (await listFiles(source)).map((path) => ({ name: nameOf(path), read: () => readBytes(path) }));
}

function refusal(name: string): (error: unknown) => never {
  return (error) => {
    const explanation = explainAwsError(error);
    throw explanation ? new InputError(`${name} cannot be read. ${explanation}`) : error;
  };
}

async function s3Files(source: string, aws: AwsSettings): Promise<LogFile[]> {
  const { getObject, listObjects, parseS3Url, s3Client, s3Url } = await import('../../aws/s3.ts');
  const client = s3Client(aws);
  const location = parseS3Url(source);
  const isKey = /\.(json|gz)$/.test(source);
  const entries = isKey ? [location] : await listObjects(client, location).catch(refusal(source));
  return entries.map((entry) => {
    const name = s3Url(entry);
    const download = async (): Promise<Uint8Array> => readStream((await getObject(client, entry)).body, name);
    return { name, read: async () => unpack(await download().catch(refusal(name)), name) };
  });
}

async function eventsIn({ name, read }: LogFile): Promise<Events> {
  return parseEvents(await read(), name);
}

async function readSource(source: string, aws: AwsSettings): Promise<ReadEvents> {
  const listed = await (isS3Url(source) ? s3Files(source, aws) : localFiles(source));
  const named = listed.find(({ name }) => name === nameOf(source));
  if (named) return { ...(await eventsIn(named)), damaged: false };

  const files = listed.filter(({ name }) => !besideTheTrail.test(name.replaceAll('\\', '/')));
  const faults: InputError[] = [];
  const skip = (file: LogFile, error: unknown): Events => {
    if (!(error instanceof InputError)) throw error;
    faults.push(error);
    return { calls: [], skipped: [{ what: file.name, reason: error.message.replace(`${file.name} `, '') }] };
  };
  const concurrency = isS3Url(source) ? filesAtOnce.s3 : filesAtOnce.local;
  const parts = await pMap(files, (file) => eventsIn(file).catch((error) => skip(file, error)), { concurrency });
  if (faults.length === files.length) throw faults[0] ?? new InputError(`${source} holds no CloudTrail log file`);
  return { ...joined(parts), damaged: faults.some((fault) => !(fault instanceof WrongFile)) };
}

function joined(parts: Events[]): Events {
  return { calls: parts.flatMap((part) => part.calls), skipped: parts.flatMap((part) => part.skipped) };
}

/** Files, folders, `-`, and S3 keys or prefixes. One of them at least must be readable. */
export async function readEvents(sources: string[], aws: AwsSettings): Promise<ReadEvents> {
  let faults = 0;
  const skip = (source: string, error: unknown): ReadEvents => {
    if (!(error instanceof InputError) || ++faults === sources.length) throw error;
    const what = nameOf(source);
    return { calls: [], skipped: [{ what, reason: error.message.replace(`${what} `, '') }], damaged: true };
  };
  const read = (source: string): Promise<ReadEvents> => readSource(source, aws).catch((error) => skip(source, error));
  const parts = await pMap(sources, read, { concurrency: filesAtOnce.local });
  return { ...joined(parts), damaged: parts.some((part) => part.damaged) };
}
