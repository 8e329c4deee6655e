import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { readEvents } from '../../../src/sources/cloudtrail/read-events.ts';
import { toCall } from '../../../src/sources/cloudtrail/record.ts';
import { folderWith } from '../../input/files.ts';
import { serve } from '../../support/http-server.ts';
import { recordsOf } from './records.ts';

const story = recordsOf('rule-added-by-hand');
const calls = story.map(toCall);
const packed = (Records) => gzipSync(JSON.stringify({ Records }));
const account = 'AWSLogs/o-abc123/123456789012';
const tree = {
  [`${account}/CloudTrail/us-east-1/2026/12/01/a.json.gz`]: packed(story.slice(0, 2)),
  [`${account}/CloudTrail/us-east-1/2026/12/02/b.json.gz`]: packed(story.slice(2)),
  [`${account}/CloudTrail/.DS_Store`]: 'Bud1',
  [`${account}/CloudTrail-Digest/us-east-1/2026/12/01/c.json.gz`]: gzipSync('{"digestStartTime":""}'),
  [`${account}/vpcflowlogs/us-east-1/2026/12/01/d.log.gz`]: gzipSync('version account-id'),
};

afterEach(() => vi.unstubAllEnvs());

it('reads a whole AWSLogs tree', async () => {
  expect(await readEvents([folderWith(tree)], {})).toEqual({ calls, skipped: [], damaged: false });
});

it('names a stray file in a folder and goes on', async () => {
  const folder = folderWith({ ...tree, 'notes.txt': 'hello' });
  const skipped = [{ what: join(folder, 'notes.txt'), reason: 'is not CloudTrail: it is not JSON' }];
  expect(await readEvents([folder], {})).toEqual({ calls, skipped, damaged: false });
});

it('reads the rest of a folder with a file that is cut short, and says that it is damaged', async () => {
  const folder = folderWith({ ...tree, 'cut.json.gz': packed(story).subarray(0, 99) });
  const skipped = [{ what: join(folder, 'cut.json.gz'), reason: expect.stringContaining('cut short') }];
  expect(await readEvents([folder], {})).toEqual({ calls, skipped, damaged: true });
});

it('refuses a folder with no log file, and a bad file that is named by itself', async () => {
  await expect(readEvents([folderWith()], {})).rejects.toThrow(/holds no CloudTrail log file/);
  const bad = join(folderWith({ 'a.json': '{' }), 'a.json');
  await expect(readEvents([bad], {})).rejects.toThrow(/a\.json is cut short/);
  expect(await readEvents([folderWith(tree), bad], {})).toMatchObject({ damaged: true, skipped: [{ what: bad }] });
});

async function bucketWith(objects, mayList = true) {
  const denied = { status: 403, body: '<Error><Code>AccessDenied</Code><Message>no</Message></Error>' };
  const server = await serve(({ url: { pathname, searchParams } }) => {
    if (!searchParams.has('list-type')) {
      const body = objects[pathname.replace('/trail/', '')];
      return body ? { body } : { status: 404, body: '<Error><Code>NoSuchKey</Code></Error>' };
    }
    const keys = Object.keys(objects).filter((key) => key.startsWith(searchParams.get('prefix')));
    const contents = keys.map((key) => `<Contents><Key>${key}</Key></Contents>`).join('');
    return mayList ? { body: `<ListBucketResult>${contents}</ListBucketResult>` } : denied;
  });
  onTestFinished(server.close);
  vi.stubEnv('AWS_ENDPOINT_URL_S3', server.url);
}

it('reads an S3 prefix', async () => {
  await bucketWith(tree);
  expect(await readEvents(['s3://trail/AWSLogs/'], {})).toEqual({ calls, skipped: [], damaged: false });
});

it('reads one key without the right to list, and names a prefix that it may not list', async () => {
  await bucketWith(tree, false);
  expect((await readEvents([`s3://trail/${Object.keys(tree)[0]}`], {})).calls).toEqual(calls.slice(0, 2));
  await expect(readEvents(['s3://trail/AWSLogs/'], {})).rejects.toThrow(/^s3:\/\/trail\/AWSLogs\/ .*Access denied/);
});
