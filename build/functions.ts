import { readdirSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { mapKeys } from 'es-toolkit';
import { bundle, type Files } from './bundle.ts';

export const functionsFolder = 'dist/functions';

/** Every function's bundle, by its path under that folder. They come from memory, so no stale chunk is among them. */
export async function bundleFunctions(): Promise<Files> {
  const bundles = await Promise.all(
    readdirSync('functions').map((file) =>
      bundle(`functions/${file}`, `${functionsFolder}/${basename(file, '.ts')}/index.mjs`),
    ),
  );
  return mapKeys(Object.assign({}, ...bundles), (_, path) => posix.relative(functionsFolder, String(path)));
}
