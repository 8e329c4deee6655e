import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { AwsSettings } from '../../aws/settings.ts';
import { parseJson } from '../../input/json.ts';
import { objectOf, textOf, type Values } from '../../input/values.ts';
import type { Lock } from './backends/backend.ts';
import { dataFolder } from './folder.ts';
import { backendOf } from './listing.ts';
import { nameOfSource, type StateSource } from './state-source.ts';

/** Where a backend keeps one workspace. Undefined for one whose locks tfmedic cannot read. */
function sourceOf(type: unknown, config: Values, workspace: string, folder: string): StateSource | undefined {
  const setting = (name: string, from = config): string | undefined => textOf(from[name]);
  const isDefault = workspace === 'default';
  if (type === 'local') {
    const others = join(setting('workspace_dir') ?? 'terraform.tfstate.d', workspace, 'terraform.tfstate');
    return resolve(folder, isDefault ? (setting('path') ?? 'terraform.tfstate') : others);
  }
  // With an endpoint of its own, the bucket is not the one that AWS has by that name.
  if (type === 's3' && !setting('endpoint') && !setting('s3', objectOf(config.endpoints))) {
    const prefix = isDefault ? '' : `${setting('workspace_key_prefix') ?? 'env:'}/${workspace}/`;
    return {
      s3: `s3://${setting('bucket')}/${prefix}${setting('key')}`,
      region: setting('region'),
      role: setting('role_arn') ?? setting('role_arn', objectOf(config.assume_role)),
      lockTable: setting('dynamodb_table'),
    };
  }
  if (type !== 'cloud' && type !== 'remote') return undefined;
  const workspaces = objectOf(config.workspaces);
  return {
    hcp: `${setting('organization') ?? process.env.TF_CLOUD_ORGANIZATION}/${setting('name', workspaces) ?? (setting('prefix', workspaces) ?? '') + workspace}`,
    host: setting('hostname') ?? process.env.TF_CLOUD_HOSTNAME,
  };
}

/** `state pull` shows no lock, so it is read from the backend that `init` has noted. */
export async function lockIn(folder: string, aws: AwsSettings): Promise<Lock | 'unknown' | undefined> {
  const noted = (name: string) => readFile(join(dataFolder(folder), name)).catch(() => undefined);
  const [initialised, selected] = await Promise.all([noted('terraform.tfstate'), noted('environment')]);
  const { type = 'local', config } = objectOf(initialised && objectOf(parseJson(initialised, 'The backend')).backend);
  const workspace = process.env.TF_WORKSPACE || String(selected ?? 'default').trim();
  const source = sourceOf(type, objectOf(config), workspace, folder);
  if (!source) return 'unknown';
  const backend = await backendOf(source, { ...aws, profile: textOf(objectOf(config).profile) ?? aws.profile });
  const all = await backend();
  const stored = all.length === 1 ? all[0] : all.find(({ name }) => name === nameOfSource(source));
  return stored?.lock ? stored.lock() : 'unknown';
}
