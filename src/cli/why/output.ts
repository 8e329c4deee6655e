import { createInterface } from 'node:readline';
import { decodeText } from '../../input/json.ts';
import { readBytes } from '../../input/read.ts';
import { InputError } from '../../model/errors.ts';
import { nameOfError, type Run, readRun } from '../../sources/output/error-text.ts';
import { withoutKeys } from '../../sources/output/run.ts';
import { say } from '../stderr.ts';

/** CloudTrail's records are JSON or gzip. Of Terraform's lines only those of `-json` are JSON, and they start with `@`. */
const isRecords = (line: string): boolean =>
  /^[\s\ufeff\ufffd]*(\{(?!"@)|\[\s*($|[{\]]))/.test(line) || line.startsWith('\x1f');

/**
 * Terraform's output, which goes on to stderr as it comes. Where events may stand in its place, those give undefined, and
 * can still be read.
 */
export async function runOnStandardInput(alternative?: 'or events'): Promise<Run | undefined> {
  let isOutput = alternative ? undefined : (true as boolean);
  createInterface(process.stdin).on('line', (written) => {
    // Read as UTF-8, the UTF-16 that PowerShell saves has a zero beside each letter.
    const line = written.replaceAll('\0', '');
    if (line.trim() !== '') isOutput ??= !isRecords(line);
    if (isOutput) process.stderr.write(`${withoutKeys(line)}\n`);
  });
  const bytes = await readBytes('-');
  if (isOutput === false) return undefined;
  const output = decodeText(bytes);
  if (output.trim() === '')
    throw new InputError('standard input is empty. Terraform prints errors on stderr: add 2>&1');
  return readRun(output);
}

/** A pipe has the status of its last command, so that must not be 0 after an apply that failed. */
export function refuseGreen({ clues, others }: Run): void {
  const errors = [...clues, ...others].map(nameOfError);
  if (errors.length === 0 || process.exitCode) return;
  say(
    `Terraform failed: ${errors.slice(0, 3).join('; ')}${errors.length > 3 ? ` (and ${errors.length - 3} more)` : ''}`,
  );
  process.exitCode = 2;
}
