import { expect, it } from 'vitest';
import { explainAwsError } from '../../src/aws/errors.ts';
import { partly, tfmedic } from '../cli/run.ts';
import { folderWith } from '../sources/terraform/files.ts';

const noKeys = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

it.each([
  ['no credentials', [], noKeys, /No AWS credentials were found/],
  ['no such profile', ['--profile', 'typo'], noKeys, /No AWS credentials were found/],
  ['no region', [], { AWS_REGION: undefined }, /No AWS region is set/],
  ['nothing at the endpoint', [], {}, /AWS did not answer/],
])('with %s, a command says what to do', async (_, args, env, message) => {
  const bare = { HOME: folderWith({}), AWS_PROFILE: undefined, AWS_DEFAULT_REGION: undefined };
  expect(await tfmedic(['audit', ...args], { env: { ...bare, ...env } })).toEqual(partly(message));
});

it('never quotes an answer that could not be parsed', () => {
  const error = Object.assign(new SyntaxError('Unexpected <preSharedKey>canary'), { $metadata: {} });
  expect(explainAwsError(error)).toBe('The answer from AWS could not be read.');
});

it('leaves an error of our own alone', () => {
  expect(explainAwsError(new TypeError('x is not a function'))).toBeUndefined();
});
