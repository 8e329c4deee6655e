import { stripVTControlCharacters } from 'node:util';
import { leftOut } from '../../families/tunnel/calls.ts';
import type { Operation } from '../../model/output.ts';

const verbs: Record<string, Operation['verb']> = { Cre: 'create', Mod: 'modify', Des: 'destroy' };
const progress =
  /^((?:module\.|aws(?:cc)?_).{1,500}?)(?: \(deposed[^)]*\))?: (?:(Creating|Modifying|Destroying)\.\.\.(?: \[id=(.+)\])?|(\w+) complete)/gm;

export function operationsIn(text: string): Operation[] {
  const operations = new Map<string, Operation>();
  for (const { 1: address = '', 2: started, 3: id, 4: ended, index } of text.matchAll(progress)) {
    const verb = verbs[(started ?? ended ?? '').slice(0, 3)];
    const known = operations.get(`${verb} ${address}`);
    if (verb && started) operations.set(`${verb} ${address}`, { address, verb, id, startsAt: index });
    else if (known) known.endsAt = index;
  }
  return [...operations.values()];
}

/** Terraform 0.11 gives the whole address first, then the error under the address within its module. */
const errorWithinError = /^(\* \S+)(?: \(destroy\))?: 1 error(?:\(s\))? occurred:\s+\* \S+:/gm;
const linePrefix = /^[^│]{0,200}│ ?|^\d{4}-\S+Z |^[\d:.]+ STD(OUT|ERR) +(\[[^\]]*\] )?\S+: /;

/** A line of `apply -json`, as the text that Terraform would have printed. */
function fromJsonLine(line: string): string {
  try {
    const { '@message': message, diagnostic } = JSON.parse(line);
    return [message, diagnostic?.address && `  with ${diagnostic.address},`, diagnostic?.detail].join('\n');
  } catch {
    return line;
  }
}

/** Without colour, the box round an error, or what CI and Terragrunt put before each line. */
export function plain(output: string): string {
  return stripVTControlCharacters(output)
    .split(/\r?\n/)
    .map((line) => (line.startsWith('{"@') ? fromJsonLine(line) : line.replace(linePrefix, '')))
    .join('\n')
    .replace(errorWithinError, '$1:');
}

const namesKey = /pre.?shared.?key|\bpsk\b/i;
/** EC2 may quote a value that it refuses without saying what it is. */
const refusedValue = /(VPN.*\bInvalidParameter\w*: ).*/i;

/** Terraform hides a key in a diff, but not in a source line that it quotes, nor in what EC2 or the provider refuses. */
export function withoutKeys(line: string): string {
  if (!namesKey.test(line)) return line.replace(refusedValue, `$1${leftOut}`);
  const isHidden = /^[^"(]*= \(sensitive value\)[^"]*$|\(known after apply\)[^"]*$/.test(
    stripVTControlCharacters(line),
  );
  return isHidden
    ? line
    : `${/^\W*Error: /.exec(stripVTControlCharacters(line))?.[0] ?? ''}(a line about a pre-shared key is left out)`;
}
