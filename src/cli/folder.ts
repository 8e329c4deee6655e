import { resolve } from 'node:path';
import { once } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import { nameOf, readBytes } from '../input/read.ts';
import type { Values } from '../input/values.ts';
import { InputError } from '../model/errors.ts';
import type { Backend, Lock, StoredState } from '../sources/terraform/backends/backend.ts';
import { parseDocument } from '../sources/terraform/document.ts';
import { isRootModule, isUnit } from '../sources/terraform/folder.ts';
import type { SourceOptions } from './sources.ts';
import { say, showRunning } from './stderr.ts';

/** What a report calls the state or the plan that Terraform itself has given. */
export const ownName = 'this stack';

const loadProgram = () => import('../sources/terraform/program.ts');

/** The root module that was named, or else the working folder if it is one. */
export function rootFolder({ terraformDir }: Pick<SourceOptions, 'terraformDir'>): string | undefined {
  if (terraformDir !== undefined || !isRootModule('.')) return terraformDir;
  say(`Found the source in ${resolve()}.`);
  return '.';
}

/** A folder that cannot run Terraform at all has no state to lose, but one whose pull fails has an unreadable one. */
export function ownState(folder: string, aws: AwsSettings): { backend: Backend; ready: Promise<unknown> } {
  const [tell, tellOfLock] = [once(say), once(say)];
  let version = 0;

  /** Terraform may have credentials for its backend that tfmedic lacks, and the state itself has been read. */
  async function lock(): Promise<Lock | undefined> {
    const { lockIn } = await import('../sources/terraform/own-lock.ts');
    const held = isUnit(folder) ? 'unknown' : await lockIn(folder, aws).catch(() => 'unknown' as const);
    return held === 'unknown'
      ? void tellOfLock('Its lock cannot be read, so make sure that no apply is running.')
      : held;
  }

  async function pull(): Promise<StoredState[]> {
    const { NotInitialised, terraformIn } = await loadProgram();
    const stored = (fetch: StoredState['fetch'], lock?: StoredState['lock']): StoredState[] => [
      { name: ownName, version: String(version++), fetch, lock },
    ];
    let name: string | undefined;
    try {
      const terraform = terraformIn(folder, showRunning);
      name = terraform.name;
      const bytes = await terraform.pull();
      const isEmpty = Buffer.from(bytes).toString('utf8', 0, 64).trim() === '';
      tell(isEmpty ? `${name} state pull gives no state yet.` : `Found its state with ${name} state pull.`);
      return isEmpty ? [] : stored(async () => ({ bytes }), lock);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (name && !(error instanceof NotInitialised)) return stored(() => Promise.reject(error));
      tell(`Its state was not read: ${error.message}.`);
      return [];
    }
  }

  const pulls = [isRootModule(folder) ? pull() : Promise.resolve([])];
  return { ready: Promise.all(pulls), backend: () => pulls.pop() ?? pull() };
}

/** A plan as JSON: from a file of either kind or, with none, as Terraform makes it now. */
export async function planDocument(
  file: string | undefined,
  args: string[],
  folder: string | undefined,
  { offline, snapshot }: Pick<SourceOptions, 'offline' | 'snapshot'>,
): Promise<Values> {
  const mayRun = folder !== undefined && !offline && !snapshot;
  const terraform = async () => (await loadProgram()).terraformIn(folder ?? '.', showRunning);
  if (file === undefined) {
    if (!mayRun)
      throw new InputError('Give a plan. One is made only in a root module, and never with --snapshot or --offline');
    return (await terraform()).plan(args);
  }
  const bytes = await readBytes(file);
  const isBinary = bytes[0] === 0x50 && bytes[1] === 0x4b;
  return isBinary && mayRun && file !== '-'
    ? (await terraform()).show(file)
    : parseDocument(bytes, nameOf(file), 'a plan');
}
