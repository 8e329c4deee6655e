import { memoize, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { explainAwsError } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import { indexByResource, type States } from '../../model/declaration.ts';
import { InputError, OverLimit } from '../../model/errors.ts';
import { type Backend, localBackend, type StoredState } from './backends/backend.ts';
import { WrongFileError } from './document.ts';
import { parseState, type State } from './state.ts';
import { isRemote, nameOfSource, parseSource, type StateSource } from './state-source.ts';

async function backendOf(source: StateSource, aws: AwsSettings): Promise<Backend> {
  const parsed = parseSource(source);
  if (typeof parsed === 'string') return localBackend(parsed);
  return 's3' in parsed
    ? (await import('./backends/s3.ts')).s3Backend(parsed, aws)
    : (await import('./backends/hcp.ts')).hcpBackend(parsed, aws);
}

function reasonOf(error: unknown, name: string): string {
  const reason = error instanceof InputError ? error.message : explainAwsError(error);
  if (reason === undefined) throw error;
  return reason.replace(`${name} `, 'it ').replace(/\.$/, '');
}

/** Reads every source on each call, and parses again only the states that changed. */
export function statesReader(sources: StateSource[], aws: AwsSettings): () => Promise<States> {
  const open = memoize((source: StateSource) => backendOf(source, aws));
  const named = new Set(sources.map((source) => (source === '-' ? 'standard input' : source)));
  let known = new Map<string, State | undefined>();
  let byResource: States['byResource'] = new Map();

  return async () => {
    const unreadable: States['unreadable'] = [];
    const current = new Map<string, State | undefined>();

    async function list(source: StateSource): Promise<StoredState[]> {
      const name = nameOfSource(source);
      try {
        const stored = await (await open(source))();
        if (stored.length === 0)
          throw new InputError(`${name} holds no state${isRemote(source) ? '' : ' (*.tfstate)'}`);
        return stored;
      } catch (error) {
        if (!isRemote(source)) throw error;
        unreadable.push({ name, reason: reasonOf(error, name) });
        return [];
      }
    }

    async function read({ name, version, optional, fetch }: StoredState): Promise<State[]> {
      const id = `${version} ${name}`;
      try {
        current.set(
          id,
          known.has(id)
            ? known.get(id)
            : await fetch().then(({ bytes, writtenAt }) => parseState(bytes, name, writtenAt)),
        );
      } catch (error) {
        const refused = error instanceof WrongFileError || error instanceof OverLimit;
        if (refused && named.has(name) && !isRemote(name)) throw error;
        if (error instanceof WrongFileError && optional) current.set(id, undefined);
        else unreadable.push({ name, reason: reasonOf(error, name) });
      }
      return [current.get(id) ?? []].flat();
    }

    const stored = uniqBy((await Promise.all(sources.map(list))).flat(), ({ name }) => name);
    const states = (await pMap(stored, read, { concurrency: 8 })).flat();
    const changed = current.size !== known.size || [...current.keys()].some((id) => !known.has(id));
    if (changed) byResource = indexByResource(states.flatMap((state) => state.declarations));
    known = current;
    return {
      readable: states.map((state) => state.info),
      unreadable: unreadable.sort((a, b) => a.name.localeCompare(b.name)),
      locked: stored.flatMap(({ name, lock }) => (lock ? { name, ...lock } : [])),
      byResource,
    };
  };
}
