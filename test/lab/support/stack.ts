import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { environment } from './programs.ts';
import { type Outcome, run, succeeded } from './run.ts';
import { settingsFor, type ToolchainName } from './toolchains.ts';

const cli = join(import.meta.dirname, '../../../dist/cli/tfmedic.js');

export const stateBucket = 'states';

/** One root module, with its state in the lab's S3, applied by the role `ci-NAME`. */
export async function createStack(lab, name: string, toolchainName: ToolchainName) {
  const folder = join(lab.folder, name);
  const key = `${name}.tfstate`;
  const toolchain = await lab.providers.setUp(toolchainName);
  const env = { ...lab.envOf(`ci-${name}`), ...toolchain.env, TF_CLI_ARGS: '-no-color', TF_INPUT: '0', GOGC: '400' };
  const terraform = (...args: string[]) => run([toolchain.file, ...args], { cwd: folder, env });

  await mkdir(folder);
  await writeFile(join(folder, 'lab.tf'), settingsFor(toolchainName, lab.url, stateBucket, key));
  succeeded(await terraform('init', `-plugin-dir=${toolchain.plugins}`));

  const stack = {
    name,
    folder,
    /** As `--state` takes it. */
    state: `s3://${stateBucket}/${key}`,
    config: '',
    lastApply: undefined as Outcome | undefined,
    terraform,

    async write(config: string): Promise<void> {
      stack.config = config;
      await writeFile(join(folder, 'main.tf'), config);
    },

    /** Saves `plan.json` and the account as it is, in `before/`. Returns the plan's path. */
    async plan(config = stack.config): Promise<string> {
      await stack.write(config);
      await lab.saveSnapshot(join(folder, 'before'));
      succeeded(await terraform('plan', '-out=plan.bin'));
      await writeFile(join(folder, 'plan.json'), succeeded(await terraform('show', '-json', 'plan.bin')).stdout);
      return join(folder, 'plan.json');
    },

    /** An apply that may fail. */
    async tryApply(config = stack.config): Promise<Outcome> {
      await stack.write(config);
      stack.lastApply = await terraform('apply', '-auto-approve');
      return stack.lastApply;
    },

    apply: async (config?: string) => succeeded(await stack.tryApply(config)),

    /** Runs a command line in the stack's folder, with its `terraform` or `tofu` and the `aws` command on PATH. */
    async shell(command: string): Promise<Outcome> {
      const PATH = [toolchain.bin, join(await environment('aws'), 'bin'), env.PATH].join(delimiter);
      return succeeded(await run(['sh', '-ec', command], { cwd: folder, env: { ...env, PATH } }));
    },

    /** `tfmedic fix` in the stack's folder, with its `terraform` or `tofu` on PATH. */
    fix: (...args: string[]) =>
      run([process.execPath, cli, 'fix', ...args], {
        cwd: folder,
        env: { ...env, PATH: [toolchain.bin, env.PATH].join(delimiter) },
      }),

    /** A command line in which `tfmedic` is the built command. It may fail. */
    async tryShell(command: string, ...paths: string[]): Promise<Outcome> {
      const PATH = [...paths, toolchain.bin, env.PATH].join(delimiter);
      return run(['sh', '-c', `tfmedic() { "${process.execPath}" "${cli}" "$@"; }; ${command}`], {
        cwd: folder,
        env: { ...env, PATH },
      });
    },

    read: (file = 'main.tf') => readFile(join(folder, file), 'utf8'),

    /** Saves a module, as a folder beside the stack's code or as a Git repository, and gives its `source`. */
    async module(name: string, code: string, kind: 'local' | 'git' = 'local'): Promise<string> {
      const place = kind === 'local' ? join(folder, name) : join(lab.folder, `${name}.git`);
      await mkdir(place, { recursive: true });
      await writeFile(join(place, 'main.tf'), code);
      if (kind === 'local') return `./${name}`;
      const commit = 'git init -q && git add . && git -c user.name=lab -c user.email=lab@example.com commit -qm module';
      succeeded(await run(['sh', '-ec', commit], { cwd: place, env }));
      return `git::file://${place}`;
    },

    /** Applies a configuration that calls a module for the first time. */
    async install(config: string): Promise<void> {
      await stack.write(config);
      succeeded(await terraform('get'));
      await stack.apply();
    },

    async stateText(): Promise<string> {
      const { Body } = await lab.s3.send(new GetObjectCommand({ Bucket: stateBucket, Key: key }));
      return Body.transformToString();
    },

    /** `id('aws_security_group.web')`, for a resource of the root module. */
    async id(address: string): Promise<string> {
      const { resources } = JSON.parse(await stack.stateText());
      return resources.find(({ type, name }) => `${type}.${name}` === address).instances[0].attributes.id;
    },
  };
  return stack;
}

export type Stack = Awaited<ReturnType<typeof createStack>>;
