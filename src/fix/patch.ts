import { existsSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { memoize, uniq, uniqBy } from 'es-toolkit';
import { isSourceEdit, isStateEdit } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import type { Source, Splice } from '../model/source.ts';
import type { Offer } from './offer.ts';
import { stateBlock } from './render.ts';

/** A fix as changes to text. */
export interface Patch {
  splices: Splice[];
  /** The root module's `import`, `moved` and `removed` blocks, each with the address that it is about. */
  blocks: { address: string; text: string }[];
}

/** Absent `before` is a file that is new. */
export interface FileChange {
  file: string;
  before?: string;
  after: string;
}

const blocksFile = 'tfmedic.tf';
const heading = `# These blocks bring one workspace's state in line with what is live, and an import's id is for that workspace alone.
# Delete them once they are applied.
`;

export function patchOf({ steps, setting }: Offer, source: Source, workspace?: string): Patch {
  return {
    splices: steps.filter(isSourceEdit).flatMap((edit) => source.splicesFor(edit) ?? []),
    blocks: steps
      .filter(isStateEdit)
      .map((edit) => ({ address: edit.address, text: stateBlock(edit, { ...setting, workspace }) })),
  };
}

/** Two fixes for one mistake make the same changes, and that is no clash. */
export function clash(one: Patch, other: Patch): boolean {
  const overlap = (a: Splice, b: Splice): boolean =>
    a.file === b.file &&
    a.start < b.end &&
    b.start < a.end &&
    (a.start !== b.start || a.end !== b.end || a.text !== b.text);
  const texts = new Set(other.blocks.map(({ text }) => text));
  return (
    one.splices.some((a) => other.splices.some((b) => overlap(a, b))) ||
    one.blocks.some(({ address, text }) => !texts.has(text) && other.blocks.some((block) => block.address === address))
  );
}

const byteOrderMark = '\ufeff';
const inStyleOf = (model: string, text: string): string =>
  text.replace(/\r?\n/g, model.includes('\r\n') ? '\r\n' : '\n');

function spliced(before: string, splices: Splice[]): string {
  const mark = before.startsWith(byteOrderMark) ? byteOrderMark : '';
  const text = before.slice(mark.length);
  let at = 0;
  const parts = splices
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .map(({ start, end, text: added }) => {
      const kept = text.slice(at, Math.max(at, start));
      at = Math.max(at, end);
      return kept + inStyleOf(text, added);
    });
  return mark + parts.join('') + text.slice(at);
}

/** Gives the files as some patches leave them. A new file has the line ends of `model`. */
export function patcher(folder: string, model: string): (patches: Patch[]) => FileChange[] {
  const read = memoize((file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined));
  return (patches) => {
    const splices = uniqBy(
      patches.flatMap((patch) => patch.splices),
      (splice) => JSON.stringify(splice),
    );
    const changes = new Map(
      Array.from(
        indexBy(splices, ({ file }) => [file]),
        ([file, own]) => [file, spliced(read(file) ?? '', own)],
      ),
    );
    const blocks = uniq(patches.flatMap((patch) => patch.blocks.map(({ text }) => text)));
    const file = join(folder, blocksFile);
    const start = changes.get(file) ?? read(file);
    const added = `${start === undefined ? heading : start.endsWith('\n') ? '' : '\n'}\n${blocks.join('\n\n')}\n`;
    if (blocks.length > 0) changes.set(file, (start ?? '') + inStyleOf(start ?? read(model) ?? '', added));
    return Array.from(changes, ([file, after]) => ({ file, before: read(file), after })).filter(
      ({ before, after }) => before !== after,
    );
  };
}

/** A value that is written after one of these names is taken for a secret, whether or not Terraform marks it. */
const secretArgument = /(shared_?key|psk|secret|password|token|access_key|private_key)\w*"?\s*[=:]\s*["<[]/i;

/** A unified diff with as much context as shows no secret. Undefined where even one line of it would. */
export function diffOf(
  { file, before, after }: FileChange,
  top: string,
  isSecret: (text: string) => boolean,
): string | undefined {
  const path = relative(top, file).replaceAll(sep, '/');
  const from = before === undefined ? '/dev/null' : `a/${path}`;
  for (const context of [3, 2, 1]) {
    const diff = createTwoFilesPatch(from, `b/${path}`, before ?? '', after, undefined, undefined, {
      context,
      headerOptions: FILE_HEADERS_ONLY,
    });
    const lines = diff.replace(/^(---|\+\+\+|@@) .*/gm, '');
    if (!secretArgument.test(lines) && !isSecret(lines)) return diff;
  }
  return undefined;
}
