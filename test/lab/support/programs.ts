import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const environments = {
  moto: ['python=3.12', 'moto=5.1.22', 'flask', 'flask-cors', 'jsonpath-ng', 'cfn-lint'],
  old: ['terraform=0.12.31', 'terraform-provider-aws=2.62.0'],
  current: ['terraform=1.15.5', 'terraform-provider-aws=6.46.0'],
  tofu: ['opentofu=1.11.5'],
  terragrunt: ['terragrunt=1.0.6'],
  node24: ['nodejs=24'],
  aws: ['awscli=2'],
  checkov: ['checkov'],
};

const cacheFolder = process.env.TFMEDIC_LAB_CACHE ?? join(homedir(), '.cache', 'tfmedic-lab');

/** The folder of a conda-forge environment, which is installed on first use. */
export async function environment(name: keyof typeof environments): Promise<string> {
  const packages = environments[name];
  const link = join(cacheFolder, `${name}-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`);
  if (!existsSync(link)) await install(packages, link);
  return realpath(link);
}

/** An environment cannot be moved, so a link publishes it once it is whole. Of two racing installs, one link wins. */
async function install(packages: string[], link: string): Promise<void> {
  await mkdir(cacheFolder, { recursive: true });
  const attempt = await mkdtemp(`${link}.`);
  const prefix = join(attempt, 'env');
  try {
    await promisify(execFile)('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages]);
    await symlink(prefix, link);
  } catch (error) {
    await rm(attempt, { recursive: true, force: true });
    if (existsSync(link)) return;
    if (error.code !== 'ENOENT') throw error;
    throw new Error(`The lab installs ${packages.join(' ')} with micromamba, which is not on PATH. See docs/lab.md.`);
  }
}

type Command = [file: string, ...args: string[]];

const python = async (code: string): Promise<Command> => [join(await environment('moto'), 'bin/python'), '-c', code];

/** Each program as the start of a command line: `const [file, ...args] = await programs.cfnLint()`. */
export const programs = {
  moto: () => python('from moto.server import main; main()'),
  cfnLint: () => python('from cfnlint.runner import main; main()'),
  node24: async (): Promise<Command> => [join(await environment('node24'), 'bin/node')],
  checkov: async (): Promise<Command> => [join(await environment('checkov'), 'bin/checkov')],
};
