import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const terragruntFile = 'terragrunt.hcl';

export const isUnit = (folder: string): boolean => existsSync(join(folder, terragruntFile));

export function isRootModule(folder: string): boolean {
  return (
    isUnit(folder) || (existsSync(join(folder, '.')) && readdirSync(folder).some((name) => /\.(tf|tofu)$/.test(name)))
  );
}
