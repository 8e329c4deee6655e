import { memoize, partition, uniqBy } from 'es-toolkit';
import { explainAwsError } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import { fits } from '../../input/patterns.ts';
import type { States } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import { type Backend, localBackend, type StoredState } from './backends/backend.ts';
import { isRemote, nameOfSource, parseSource, type StateSource } from './state-source.ts';

export async function backendOf(source: StateSource, aws: AwsSettings): Promise<Backend> {
  const parsed = parseSource(source);
  if (typeof parsed === 'string' && /^[a-z][\w+.-]+:\/\//i.test(parsed))
    throw new InputError('this kind of address is not read. Give the output of terraform state pull');
  if (typeof parsed === 'string') return localBackend(parsed);
  return 's3' in parsed
    ? (await import('./backends/s3.ts')).s3Backend(parsed, aws)
    : (await import('./backends/hcp.ts')).hcpBackend(parsed, aws);
}

/** Why a state cannot be read, to follow its name. Any other error is thrown on. */
export function reasonOf(error: unknown, name: string): string {
  const reason = error instanceof InputError ? error.message : explainAwsError(error);
  if (reason === undefined) throw error;
  return reason.replace(`${name} `, 'it ').replace(/\.$/, '');
}

export interface Selection {
  /** Patterns for the names of states that are not to be read. */
  skipStates?: string[];
  /** The state of the folder that the command runs in. */
  own?: Backend;
}

/** What the sources hold now. `unreadable` are those that could not be listed. */
export interface Listing extends Required<Pick<States, 'unreadable' | 'leftOut'>> {
  stored: StoredState[];
}

export function statesLister(
  sources: StateSource[],
  aws: AwsSettings,
  { skipStates = [], own }: Selection,
): () => Promise<Listing> {
  const open = memoize((source: StateSource) => backendOf(source, aws));
  const isSkipped = ({ name }: { name: string }): boolean => skipStates.some((pattern) => fits(pattern, name));

  return async () => {
    const failed: States['unreadable'] = [];

    async function list(source: StateSource): Promise<StoredState[]> {
      const name = nameOfSource(source);
      try {
        const stored = await (await open(source))();
        if (stored.length === 0)
          throw new InputError(`${name} holds no state${isRemote(source) ? '' : ' (*.tfstate)'}`);
        return stored;
      } catch (error) {
        failed.push({ name, reason: reasonOf(error, name) });
        return [];
      }
    }

    const listed = uniqBy((await Promise.all([own?.() ?? [], ...sources.map(list)])).flat(), ({ name }) => name);
    const [skipped, stored] = partition(listed, isSkipped);
    const [unasked, unreadable] = partition(failed, isSkipped);
    const leftOut = [...skipped, ...unasked].map(({ name }) => ({ name, reason: 'skipStates names it' }));
    return { stored, unreadable, leftOut };
  };
}
