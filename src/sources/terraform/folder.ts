import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const terragruntFile = 'terragrunt.hcl';

export const dataFolder = (folder: string): string => resolve(folder, process.env.TF_DATA_DIR ?? '.terraform');

export const isUnit = (folder: string): boolean => existsSync(join(folder, terragruntFile));

export function isRootModule(folder: string): boolean {
  return (
    isUnit(folder) || (existsSync(join(folder, '.')) && readdirSync(folder).some((name) => /\.(tf|tofu)$/.test(name)))
  );
}
