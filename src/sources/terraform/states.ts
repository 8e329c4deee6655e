import { memoize, partition, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { explainAwsError } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import { fits } from '../../input/patterns.ts';
import { indexByResource, type States } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import type { Code } from '../hcl/source.ts';
import { type Backend, localBackend, type StoredState } from './backends/backend.ts';
import { earlierCopies } from './copies.ts';
import { WrongFileError } from './document.ts';
import { joinSource } from './own-states.ts';
import { parseState, type State } from './state.ts';
import { isRemote, nameOfSource, parseSource, type StateSource } from './state-source.ts';

async function backendOf(source: StateSource, aws: AwsSettings): Promise<Backend> {
  const parsed = parseSource(source);
  if (typeof parsed === 'string' && /^[a-z][\w+.-]+:\/\//i.test(parsed))
    throw new InputError('this kind of address is not read. Give the output of terraform state pull');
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

export interface Choices {
  /** Patterns for the names of states that are not to be read. */
  skipStates?: string[];
  code?: Code;
  /** The state of the folder that the command runs in. */
  own?: Backend;
}

/** Reads every source on each call, and parses again only the states that changed. */
export function statesReader(
  sources: StateSource[],
  aws: AwsSettings,
  { skipStates = [], code, own }: Choices = {},
): () => Promise<States> {
  const open = memoize((source: StateSource) => backendOf(source, aws));
  const isSkipped = ({ name }: { name: string }): boolean => skipStates.some((pattern) => fits(pattern, name));
  let known = new Map<string, State | undefined>();
  let byResource: States['byResource'] = new Map();
  let copies = new Map<State, State>();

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
            : await fetch().then(({ bytes, writtenAt }) => parseState(bytes, name, writtenAt, code !== undefined)),
        );
      } catch (error) {
        if (error instanceof WrongFileError && optional) current.set(id, undefined);
        else unreadable.push({ name, reason: reasonOf(error, name) });
      }
      return [current.get(id) ?? []].flat();
    }

    const listed = uniqBy((await Promise.all([own?.() ?? [], ...sources.map(list)])).flat(), ({ name }) => name);
    const [skipped, stored] = partition(listed, isSkipped);
    const all = (await pMap(stored, read, { concurrency: 8 })).flat();
    const changed = current.size !== known.size || [...current.keys()].some((id) => !known.has(id));
    if (changed) copies = earlierCopies(all);
    const states = all.filter((state) => !copies.has(state));
    if (changed && code) joinSource(states, code);
    if (changed) byResource = indexByResource(states.flatMap((state) => state.declarations));
    known = current;
    return {
      readable: states.map((state) => state.info),
      unreadable: unreadable.filter((state) => !isSkipped(state)).sort((a, b) => a.name.localeCompare(b.name)),
      leftOut: [
        ...[...skipped, ...unreadable.filter(isSkipped)].map(({ name }) => ({ name, reason: 'skipStates names it' })),
        ...Array.from(copies, ([copy, { info }]) => ({
          name: copy.info.name,
          reason: `it is a copy of ${info.name}, and no later`,
        })),
      ],
      locked: stored.flatMap(({ name, lock }) => (lock ? { name, ...lock } : [])),
      byResource,
    };
  };
}
