import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { sortBy, uniq } from 'es-toolkit';
import which from 'which';
import type { Values } from '../../input/values.ts';
import { InputError } from '../../model/errors.ts';
import { plain, withoutKeys } from '../output/run.ts';
import { parseDocument } from './document.ts';
import { dataFolder, terragruntFile } from './folder.ts';

/** Terraform or OpenTofu in one root module. Nothing here applies, or writes a state. */
export interface Terraform {
  name: string;
  /** Plans with these arguments, and gives the plan as JSON. */
  plan(args: string[]): Promise<Values>;
  /** A saved plan as JSON. */
  show(file: string): Promise<Values>;
  /** The state, from whatever backend. It is empty where there is none yet. */
  pull(): Promise<Uint8Array>;
  /** Files' texts as `fmt` lays them out, or none where it cannot. */
  format(texts: string[]): Promise<string[]>;
  workspaces(): Promise<{ current?: string; all: string[] }>;
}

export class NotInitialised extends InputError {}

interface Outcome {
  passed: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Where both are installed, the folder shows which one it was initialised with, or else the order of PATH decides. */
function programFor(folder: string): string {
  if (existsSync(join(folder, terragruntFile))) {
    if (!which.sync('terragrunt', { nothrow: true }))
      throw new InputError(`${join(folder, terragruntFile)} needs terragrunt, which is not on PATH`);
    return 'terragrunt';
  }
  const lockFile = join(folder, '.terraform.lock.hcl');
  const locks = existsSync(lockFile) ? readFileSync(lockFile, 'utf8') : '';
  const registries = { terraform: 'registry.terraform.io', tofu: 'registry.opentofu.org' };
  const places = (process.env.PATH ?? '').split(delimiter);
  const installed = Object.entries(registries).flatMap(([name, registry]) => {
    const file = which.sync(name, { nothrow: true });
    return file ? { name, isForeign: !locks.includes(registry), place: places.indexOf(dirname(file)) } : [];
  });
  const [first] = sortBy(installed, ['isForeign', 'place']);
  if (!first) throw new InputError('Neither terraform nor tofu is on PATH');
  return first.name;
}

/** The rest of an error quotes source lines and values. */
function errorsIn(output: string): string {
  const errors = plain(output)
    .split(/^(?= *Error: )/m)
    .flatMap((block) => {
      const [, summary] = /^ *Error: (.*)/.exec(block) ?? [];
      const place = /^ *(on \S+ line \d+)/m.exec(block)?.[1];
      return summary ? `${withoutKeys(summary).slice(0, 200).replace(/\.$/, '')}${place ? ` (${place})` : ''}` : [];
    });
  return uniq(errors).slice(0, 3).join('; ');
}

/** A saved plan has every secret in clear, so it lies in a private folder, and no longer than it must. */
async function inPrivateFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  try {
    return await work(folder);
  } finally {
    process.off('exit', remove);
    remove();
  }
}

/** `onRun` is told each command, and gives what to call when that ends. */
export function terraformIn(folder: string, onRun: (command: string) => () => void): Terraform {
  const name = programFor(folder);

  async function run(args: string[]): Promise<Outcome> {
    const env = {
      ...process.env,
      TF_IN_AUTOMATION: '1',
      TF_INPUT: '0',
      TG_NON_INTERACTIVE: 'true',
      CHECKPOINT_DISABLE: '1',
    };
    const child = spawn(name, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const stop = (): void => void child.kill();
    process.once('exit', stop);
    const [stdout, stderr, [status]] = await Promise.all([
      child.stdout.toArray().then(Buffer.concat),
      text(child.stderr),
      once(child, 'close'),
    ]);
    process.off('exit', stop);
    // With -detailed-exitcode, a plan that has changes gives 2.
    return {
      passed: status === 0 || (status === 2 && args.includes('-detailed-exitcode')),
      stdout,
      stderr: stripVTControlCharacters(stderr),
    };
  }

  const shown = (command: string, ...args: string[]): Promise<Outcome> => {
    const done = onRun(`${name} ${command}`);
    return run([command, ...args]).finally(done);
  };

  function outputOf(command: string, { passed, stdout, stderr }: Outcome): Buffer {
    if (passed) return stdout;
    const errors = errorsIn(stderr);
    if (/\b(terraform|tofu)\s+init\b/.test(stderr))
      throw new NotInitialised(
        `${resolve(folder)} is not initialised${errors && ` (${errors})`}. Run ${name} init there`,
      );
    throw new InputError(
      `${name} ${command} failed${errors && `: ${errors}`}. Run it yourself to see all that it says`,
    );
  }

  async function planInto(file: string, args: string[]): Promise<Outcome> {
    // A lock is a write to the backend.
    const planning = () => shown('plan', '-input=false', '-lock=false', ...args, `-out=${file}`);
    const first = await planning();
    const isRenamed =
      /Module not installed/.test(first.stderr) && existsSync(join(dataFolder(folder), 'modules', 'modules.json'));
    if (first.passed || !isRenamed) return first;
    outputOf('get', await shown('get'));
    return planning();
  }

  const show = async (file: string): Promise<Values> =>
    parseDocument(outputOf('show', await run(['show', '-json', resolve(file)])), 'the plan', 'a plan');
  // Each of Terragrunt's units has a folder of its own, in place of a workspace.
  const unwrapped = (args: string[]) => (name === 'terragrunt' ? Promise.resolve(undefined) : run(args));

  return {
    name,
    show,
    pull: async () => outputOf('state pull', await run(['state', 'pull'])),
    plan: (args) =>
      inPrivateFolder(async (scratch) => {
        outputOf('plan', await planInto(join(scratch, 'plan'), args));
        return show(join(scratch, 'plan'));
      }),
    format: (texts) =>
      inPrivateFolder(async (scratch) => {
        const fileOf = (index: number): string => join(scratch, `${index}.tf`);
        for (const [index, text] of texts.entries()) writeFileSync(fileOf(index), text);
        const { passed } = (await unwrapped(['fmt', scratch])) ?? {};
        return passed ? texts.map((_, index) => readFileSync(fileOf(index), 'utf8')) : [];
      }),
    async workspaces() {
      const { passed, stdout } = (await unwrapped(['workspace', 'list'])) ?? {};
      const lines = passed ? Array.from(String(stdout).matchAll(/^([* ]) (\S+)\r?$/gm)) : [];
      return { current: lines.find(([, mark]) => mark === '*')?.[2], all: lines.map(([, , one = '']) => one) };
    },
  };
}
