import { type ChildProcess, spawn } from 'node:child_process';
import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { once } from 'es-toolkit';
import { environment } from './programs.ts';

/** A new command line with the old provider has every block of the language, and applies in a few seconds. */
const toolchains = {
  old: { program: 'old', provider: 'old' },
  current: { program: 'current', provider: 'current' },
  tofu: { program: 'tofu', provider: 'current' },
  'current with the old provider': { program: 'current', provider: 'old' },
  'tofu with the old provider': { program: 'tofu', provider: 'old' },
} as const;

export type ToolchainName = keyof typeof toolchains;

const providerAddress = 'registry.terraform.io/hashicorp/aws';
const tofuProviderAddress = 'registry.opentofu.org/hashicorp/aws';

/** The provider and backend blocks that point a stack at the lab. */
export function settingsFor(name: ToolchainName, url: string, bucket: string, key: string): string {
  const { program, provider } = toolchains[name];
  const backend =
    program === 'old'
      ? `endpoint = "${url}"\niam_endpoint = "${url}"\nsts_endpoint = "${url}"\nforce_path_style = true`
      : 'use_path_style = true\nuse_lockfile = true\nskip_requesting_account_id = true';
  // The current provider needs the account's id, from moto, to tell its own groups from those of other accounts.
  const skipped = ['get_ec2_platforms', 'credentials_validation', 'requesting_account_id'];
  return `
    terraform {
      backend "s3" {
        bucket = "${bucket}"
        key = "${key}"
        skip_credentials_validation = true
        skip_metadata_api_check = true
        ${backend}
      }
    }
    provider "aws" {
      region = "us-east-1"
      max_retries = 1
      skip_metadata_api_check = true
      ${provider === 'old' ? skipped.map((check) => `skip_${check} = true`).join('\n') : ''}
      endpoints {
        ec2 = "${url}"
        iam = "${url}"
        sts = "${url}"
      }
    }`;
}

/** Gives each toolchain its programs. All stacks share the providers, so run one command at a time. */
export function providers(folder: string, env: object) {
  let server: ChildProcess | undefined;

  /** The current provider is over a gigabyte, which Terraform would hash and start again for each command. */
  const serveCurrent = once(async () => {
    const plugins = join(await environment('current'), 'plugins', providerAddress);
    const file = join(plugins, '6.46.0/linux_amd64/terraform-provider-aws_v6.46.0');
    server = spawn(file, ['-debug'], {
      env: { ...env, TF_LOG_SDK: 'off', TF_LOG_PROVIDER: 'off', TF_LOG: 'off', GOGC: '400' },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    process.once('exit', stop);
    for await (const line of createInterface(server.stdout)) {
      const address = /TF_REATTACH_PROVIDERS='(.*)'/.exec(line)?.[1];
      if (address) return address;
    }
    throw new Error('The AWS provider did not start.');
  });

  /** The old provider, in the layout of 0.12 and in that of later versions. */
  const linkOld = once(async () => {
    const name = 'terraform-provider-aws_v2.62.0_x4';
    const plugins = join(folder, 'plugins');
    const nested = [providerAddress, tofuProviderAddress].map((address) =>
      join(plugins, address, '2.62.0/linux_amd64'),
    );
    for (const place of [plugins, ...nested]) {
      await mkdir(place, { recursive: true });
      await symlink(join(await environment('old'), 'bin', name), join(place, name));
    }
    return plugins;
  });

  async function setUp(name: ToolchainName) {
    const { program, provider } = toolchains[name];
    const bin = join(await environment(program), 'bin');
    const address = program === 'tofu' ? tofuProviderAddress : providerAddress;
    return {
      bin,
      file: join(bin, program === 'tofu' ? 'tofu' : 'terraform'),
      plugins: await linkOld(),
      env:
        provider === 'old' ? {} : { TF_REATTACH_PROVIDERS: (await serveCurrent()).replace(providerAddress, address) },
    };
  }

  function stop(): void {
    process.off('exit', stop);
    server?.kill();
  }

  return { setUp, stop };
}
