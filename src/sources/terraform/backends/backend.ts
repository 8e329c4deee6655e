import { parseJson } from '../../../input/json.ts';
import { objectOf, textOf } from '../../../input/values.ts';

export interface Lock {
  who?: string;
  since?: number;
}

/** One state as a backend lists it. */
export interface StoredState {
  name: string;
  /** Changes when the state does. */
  version: string;
  lock?: Lock;
  /** It was found under a prefix, where not every file need be a state. */
  optional?: boolean;
  fetch(): Promise<{ bytes: Uint8Array; writtenAt?: number }>;
}

/** Lists what a source holds now. It is called again for every reading. */
export type Backend = () => Promise<StoredState[]>;

/** A lock that cannot be parsed is held all the same. */
export function parseLock(bytes: Uint8Array): Lock {
  try {
    const { Who, Created } = objectOf(parseJson(bytes, 'lock'));
    return { who: textOf(Who), since: Date.parse(textOf(Created) ?? '') || undefined };
  } catch {
    return {};
  }
}
