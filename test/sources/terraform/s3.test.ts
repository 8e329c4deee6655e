import { createHash } from 'node:crypto';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { lockIn } from '../../../src/sources/terraform/own-lock.ts';
import { statesReader } from '../../../src/sources/terraform/states.ts';
import { serve } from '../../support/http-server.ts';
import { backend, folderWith, stateWithGroup } from './files.ts';

// The real wait for a silent server is 15 seconds an attempt.
vi.mock('../../../src/aws/settings.ts', async (original) => {
  const settings = await original();
  return {
    ...settings,
    clientConfig: (aws) => ({ ...settings.clientConfig(aws), maxAttempts: 2, requestHandler: { socketTimeout: 2000 } }),
  };
});
afterEach(() => vi.unstubAllEnvs());

const error = (status, code) => ({ status, body: `<Error><Code>${code}</Code><Message>${code}</Message></Error>` });

/** S3 with two keys to a page, STS, and a lock table. */
async function bucket(objects, { fault = () => undefined, locks = {} } = {}) {
  const requests = [];
  const server = await serve((request) => {
    const { url, headers, body } = request;
    const key = decodeURIComponent(url.pathname).replace(/^\/states\/?/, '');
    requests.push({ key, signature: headers.authorization });
    if (body.includes('Action=AssumeRole')) {
      const credentials =
        '<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>x</SecretAccessKey><SessionToken>x</SessionToken>';
      return {
        body: `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
      };
    }
    if (headers['x-amz-target']) {
      const info = locks[JSON.parse(body).Key.LockID.S];
      return { body: JSON.stringify({ Item: info && { Info: { S: JSON.stringify(info) } } }) };
    }
    const failure = fault(key, request);
    if (failure) return failure;
    if (key) return { headers: { 'last-modified': 'Tue, 01 Dec 2026 09:00:00 GMT' }, body: objects[key] };
    const keys = Object.keys(objects).filter((name) => name.startsWith(url.searchParams.get('prefix') ?? ''));
    const from = Number(url.searchParams.get('continuation-token'));
    const etag = (name) => createHash('md5').update(objects[name]).digest('hex');
    const contents = keys
      .slice(from, from + 2)
      .map((name) => `<Contents><Key>${name}</Key><ETag>${etag(name)}</ETag></Contents>`);
    const next =
      from + 2 < keys.length
        ? `<IsTruncated>true</IsTruncated><NextContinuationToken>${from + 2}</NextContinuationToken>`
        : '';
    return { body: `<ListBucketResult>${contents.join('')}${next}</ListBucketResult>` };
  });
  onTestFinished(server.close);
  vi.stubEnv('AWS_ENDPOINT_URL', server.url);
  return requests;
}

const read = (source) => statesReader([source], {})();
const ids = ({ byResource }) => [...byResource.keys()].sort();
const two = { 'a.tfstate': stateWithGroup('sg-1'), 'b.tfstate': stateWithGroup('sg-2') };

it('reads hundreds of states page by page, and then only the one that changed', async () => {
  const objects = Object.fromEntries(
    Array.from({ length: 201 }, (_, index) => [`teams/${index}`, stateWithGroup(`sg-${index}`)]),
  );
  const requests = await bucket(
    Object.assign(objects, { 'teams/README.md': '# States', other: stateWithGroup('sg-x') }),
  );
  const reader = statesReader(['s3://states/teams/'], {});
  const first = await reader();
  expect([ids(first).length, first.unreadable, first.readable[0].writtenAt]).toEqual([
    201,
    [],
    Date.parse('2026-12-01T09:00Z'),
  ]);
  objects['teams/7'] = stateWithGroup('sg-new');
  requests.length = 0;
  expect(ids(await reader())).toContain('sg-new');
  expect(requests.flatMap(({ key }) => key || [])).toEqual(['teams/7']);
});

it("reads a key with its workspaces, and no neighbour's", async () => {
  await bucket({
    ...two,
    'a.tfstate2': stateWithGroup('sg-3'),
    'env:/prod/a.tfstate': stateWithGroup('sg-4'),
    'env:/prod/x/a.tfstate': stateWithGroup('sg-5'),
  });
  expect(ids(await read('s3://states/a.tfstate'))).toEqual(['sg-1', 'sg-4']);
});

it('sees a lock file, and a lock in DynamoDB, but not the digest beside it', async () => {
  await bucket(
    { ...two, 'a.tfstate.tflock': '{"Who":"file"}', 'c.tfstate': stateWithGroup('sg-3') },
    { locks: { 'states/b.tfstate': { Who: 'table' }, 'states/c.tfstate-md5': {} } },
  );
  expect((await read({ s3: 's3://states/', lockTable: 'locks' })).locked.map(({ who }) => who)).toEqual([
    'file',
    'table',
  ]);
});

it("reads with a role, and follows S3 to the bucket's region", async () => {
  const moved = { ...error(301, 'PermanentRedirect'), headers: { 'x-amz-bucket-region': 'eu-west-1' } };
  const requests = await bucket(two, {
    fault: (_, { headers }) => !headers.authorization.includes('eu-west-1') && moved,
  });
  expect(ids(await read({ s3: 's3://states/a.tfstate', role: 'arn:aws:iam::111122223333:role/states' }))).toEqual([
    'sg-1',
  ]);
  expect(requests.at(-1).signature).toMatch(/Credential=assumed\/\d+\/eu-west-1/);
});

it.each([
  ['403, as when KMS refuses', error(403, 'AccessDenied'), /denied/],
  ['404', error(404, 'NoSuchKey'), /NoSuchKey/],
  ['429 every time', error(429, 'SlowDown'), /throttling/],
  ['nothing', 'hang', /did not answer/],
])('names a state as unreadable, and reads the rest, when S3 answers %s', async (_, reply, reason) => {
  await bucket(two, { fault: (key) => key === 'a.tfstate' && reply });
  const states = await read('s3://states/');
  expect([ids(states), states.unreadable]).toEqual([
    ['sg-2'],
    [{ name: 's3://states/a.tfstate', reason: expect.stringMatching(reason) }],
  ]);
});

it('tries again after a 429', async () => {
  const replies = [error(429, 'SlowDown')];
  await bucket(two, { fault: () => replies.pop() });
  expect(ids(await read('s3://states/'))).toEqual(['sg-1', 'sg-2']);
});

it.each([
  ['cannot be listed', () => error(403, 'AccessDenied')],
  ['does not exist', undefined],
])('names a key that %s as unreadable', async (_, fault) => {
  await bucket(two, { fault });
  expect((await read('s3://states/c.tfstate')).unreadable).toMatchObject([{ name: 's3://states/c.tfstate' }]);
});

it("reads a prefix's workspaces, and no other prefix's", async () => {
  await bucket({
    'network/a.tfstate': stateWithGroup('sg-1'),
    'env:/prod/network/a.tfstate': stateWithGroup('sg-2'),
    'env:/prod/app/a.tfstate': stateWithGroup('sg-3'),
  });
  expect(ids(await read('s3://states/network/'))).toEqual(['sg-1', 'sg-2']);
});

it("reads the lock of a root module's workspace from its backend's table", async () => {
  const objects = { 'a.tfstate': stateWithGroup('sg-1'), 'envs/prod/a.tfstate': stateWithGroup('sg-2') };
  await bucket(objects, { locks: { 'states/envs/prod/a.tfstate': { Who: 'ci' } } });
  const files = backend('s3', {
    bucket: 'states',
    key: 'a.tfstate',
    workspace_key_prefix: 'envs',
    dynamodb_table: 't',
  });
  expect(await lockIn(folderWith({ ...files, '.terraform/environment': 'prod' }), {})).toEqual({ who: 'ci' });
  expect(await lockIn(folderWith(files), {})).toBeUndefined();
});
