import { execFileSync } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, expect, it } from 'vitest';
import { bundle } from '../../build/bundle.ts';
import { writeWhole } from '../../src/input/write.ts';

const scratch = relative('.', await mkdtemp(join(tmpdir(), 'tfmedic-')));
await symlink(resolve('node_modules'), join(scratch, 'node_modules'));
afterAll(() => rm(scratch, { recursive: true }));

async function built(source, others = {}) {
  const folder = await mkdtemp(`${scratch}/`);
  for (const [path, text] of Object.entries({ 'entry.js': source, ...others })) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  const files = await bundle(`${folder}/entry.js`, `${folder}/out/index.mjs`);
  for (const [path, contents] of Object.entries(files)) writeWhole(path, contents);
  const text = Buffer.concat(Object.values(files)).toString();
  return { text, run: (env) => String(execFileSync(process.execPath, [`${folder}/out/index.mjs`], { env })).trim() };
}

it('keeps the schemas of the operations that are used, and the licences of what is bundled', async () => {
  const { text } = await built("export { DescribeSecurityGroupsCommand, EC2Client } from '@aws-sdk/client-ec2'");
  expect(text).toContain('securityGroupInfo');
  expect(text).not.toContain('RunInstances');
  expect(text).toMatch(/@aws-sdk\/client-ec2 [\d.]+ \(Apache-2\.0\)[\s\S]*Apache License/);
});

it('leaves the sources of credentials as they are', async () => {
  const source = `import { SNSClient } from '@aws-sdk/client-sns';
    console.log(await new SNSClient({}).config.credentials().then((found) => found.accessKeyId, (error) => error.name));`;
  const file = join(scratch, 'credentials');
  await writeFile(file, '[default]\naws_access_key_id = from-file\naws_secret_access_key = testing\n');
  const { AWS_ACCESS_KEY_ID: _, ...env } = { ...process.env, AWS_SHARED_CREDENTIALS_FILE: file };
  const { run } = await built(source);
  expect([run(env), run(process.env)]).toEqual(['from-file', 'testing']);
});

it('fails when a release of the SDK no longer has the schemas to mark', async () => {
  const schemas = 'client-ec2/dist-es/schemas/schemas_0.js';
  await expect(built(`import './${schemas}'`, { [schemas]: 'export const changed = {};' })).rejects.toThrow(
    /no longer has schemas/,
  );
});

it('fails when live code needs a pruned package', async () => {
  await expect(built("export const load = () => import('bowser')")).rejects.toThrow(
    'needs bowser, which the build prunes',
  );
});

it('zips each function with exactly the chunks that it can load', async () => {
  const files = unzipSync(await readFile('dist/functions.zip'));
  const code = Object.keys(files).filter((path) => path.endsWith('.mjs'));
  const imported = code.flatMap((path) =>
    [
      ...Buffer.from(files[path])
        .toString()
        .matchAll(/"\.\/([\w-]+\.mjs)"/g),
    ].map(([, name]) => `${dirname(path)}/${name}`),
  );
  const entries = ['audit', 'diagnose', 'record', 'repair', 'sweep'].map((name) => `${name}/index.mjs`);
  expect(new Set(code)).toEqual(new Set([...entries, ...imported]));
});
