import { existsSync, readFileSync, rmSync } from 'node:fs';
import type { FileChange } from '../../fix/patch.ts';
import { writeWhole } from '../../input/write.ts';
import { InputError } from '../../model/errors.ts';
import { save } from '../output.ts';
import { say } from '../stderr.ts';

const holds = (file: string, text: string | undefined): boolean =>
  text === undefined ? !existsSync(file) : existsSync(file) && readFileSync(file).equals(Buffer.from(text));

/** What someone has saved meanwhile is theirs, so there the earlier text is put beside it. */
function restore({ file, before, after }: FileChange): void {
  if (holds(file, before)) return;
  if (!holds(file, after)) {
    if (before !== undefined) writeWhole(`${file}.orig`, before, 0o600);
    say(
      `${file} was changed meanwhile, and is left as it is${before === undefined ? '' : `. ${file}.orig has it as it was`}.`,
    );
  } else if (before === undefined) rmSync(file);
  else writeWhole(file, before);
}

/** Writes the changes, and keeps them only if `test` finds nothing against them, however the process ends. */
export async function onTrial<T extends { objections: string[] }>(
  changes: FileChange[],
  test: () => Promise<T>,
): Promise<T> {
  const stale = changes.find(({ file, before }) => !holds(file, before));
  if (stale) throw new InputError(`${stale.file} is not UTF-8, or has changed since it was read. Nothing was written`);
  const undo = (): void => changes.forEach(restore);
  process.once('exit', undo);
  let isKept = false;
  try {
    for (const { file, after } of changes) save(file, after);
    const result = await test();
    isKept = result.objections.length === 0;
    return result;
  } finally {
    process.off('exit', undo);
    if (!isKept) undo();
  }
}
