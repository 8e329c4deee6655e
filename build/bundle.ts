import { basename, dirname, extname } from 'node:path';
import { build, formatMessages, type Metafile } from 'esbuild';
import { licenceNotices } from './licences.ts';
import { pruning } from './prune.ts';

/** Contents by file name. */
export type Files = Record<string, Uint8Array>;

/** The outputs that the entry can load, each after those that it imports. esbuild also emits dead code's chunks. */
function reachable(outputs: Metafile['outputs'], path: string, seen = new Set<string>()): string[] {
  if (seen.has(path)) return [];
  seen.add(path);
  const output = outputs[path];
  if (!output) throw new Error(`The bundle needs ${path}, which the build prunes.`);
  return [...output.imports.flatMap((imported) => reachable(outputs, imported.path, seen)), path];
}

/** The entry, its chunks and their licences. What is behind `await import()` is a chunk that loads on first use. */
export async function bundle(entry: string, outfile: string): Promise<Files> {
  const extension = extname(outfile);
  const { outputFiles, metafile, warnings } = await build({
    ...pruning,
    entryPoints: { [basename(outfile, extension)]: entry },
    outdir: dirname(outfile),
    outExtension: { '.js': extension },
    write: false,
    logLevel: 'silent',
    metafile: true,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    loader: { '.wasm': 'binary' },
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
  });
  // Such as an import that pruning has left undefined.
  if (warnings.length > 0) throw new Error((await formatMessages(warnings, { kind: 'warning' })).join(''));
  const contents = new Map(outputFiles.map((file) => [basename(file.path), file.contents]));
  const paths = reachable(metafile.outputs, outfile);
  const inputs = paths.flatMap((path) => Object.keys(metafile.outputs[path]?.inputs ?? {}));
  return Object.fromEntries([
    [`${dirname(outfile)}/THIRD-PARTY-NOTICES.txt`, Buffer.from(licenceNotices(inputs))],
    ...paths.map((path) => [path, contents.get(basename(path))]),
  ]);
}
