import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeFileSync as replaceFile } from 'atomically';

/** Replaces a file in one step, so that an interrupted run leaves the earlier one whole. */
export function writeWhole(path: string, contents: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  // The library's own write takes a short one, as on a disk that fills up, for success.
  replaceFile(path, undefined, { mode, tmpCreated: (draft) => writeFileSync(draft, contents) });
}
