import { stripVTControlCharacters } from 'node:util';
import { uniq } from 'es-toolkit';

/** What the user has to go on: an id, or one of Terraform's errors. */
export interface Clue {
  requestId?: string;
  resources: string[];
  address?: string;
  /** The error on one line. It may quote a key, so it is compared and never shown. */
  text?: string;
  /** Where its call may have been: on its own resources or, if it names none, on any that the run mentions. */
  suspects?: string[];
}

export const requestIdPattern = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const statedRequestId = new RegExp(`request ?id: (${requestIdPattern.source})`, 'i');
const resourceIds = /(?<!peer: )\b(?:sg|vpn|cgw|rtb)-[0-9a-f]{8,17}\b/g;
const groupName = /(?<=security group ')[^']+(?=' already exists)/g;
const concernsUs = /security.?group|vpn.?(connection|tunnel)|customer.?gateway|propagation|InvalidPermission/i;
/** Terraform 0.11 gives the whole address first, then the error under the address within its module. */
const errorWithinError = /^(\* \S+)(?: \(destroy\))?: 1 error(?:\(s\))? occurred:\s+\* \S+:/gm;
const linePrefix = /^[^│]{0,200}│ ?|^\d{4}-\S+Z |^[\d:.]+ STD(OUT|ERR) +(\[[^\]]*\] )?\S+: /;
const errorStart = /^(?=(?:Error: |Warning: |\* \S+: ))/m;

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
function plain(output: string): string {
  return stripVTControlCharacters(output)
    .split(/\r?\n/)
    .map((line) => (line.startsWith('{"@') ? fromJsonLine(line) : line.replace(linePrefix, '')))
    .join('\n')
    .replace(errorWithinError, '$1:');
}

interface Operation {
  address: string;
  /** The id of what it deletes. */
  deletes?: string;
}

/** What was started and never reported complete. */
function unfinishedOperations(output: string): Operation[] {
  const started = new Map<string, Operation>();
  const progress =
    /^((?:module\.|aws_).{1,500}?): (?:(Creating|Modifying|Destroying)\.\.\.(?: \[id=(.+)\])?|\w+ complete)/gm;
  for (const [, address = '', verb, id] of output.matchAll(progress)) {
    if (verb) started.set(address, { address, deletes: verb === 'Destroying' ? id : undefined });
    else started.delete(address);
  }
  return [...started.values()];
}

/** Before 0.15 an error gives only the block, without module or key, and the error of a delete never gives even that. */
function addressIn(error: string, resources: string[], unfinished: Operation[]): string | undefined {
  const stated = /^ *with (\S.*), *$/m.exec(error)?.[1] ?? /^\* (\S+?)(?: \(destroy\))?: /.exec(error)?.[1];
  if (stated) return stated.replace(/\.(\d+)$/, '[$1]');
  const [, file, type, name] = /\bon (\S+) line \d+, in resource "(\S+)" "(\S+)"/.exec(error) ?? [];
  const isOfBlock = (address: string): boolean => `.${address.replace(/\[[^\]]*\]$/, '')}`.endsWith(`.${type}.${name}`);
  const [only, another] = unfinished.filter(({ address, deletes }) =>
    deletes ? !file && resources.includes(deletes) : file && isOfBlock(address),
  );
  if (only) return another ? undefined : only.address;
  return file && !/[/\\]/.test(file) ? `${type}.${name}` : undefined;
}

/** The errors in the output of `terraform apply` that are about groups, VPNs or propagation. */
export function cluesIn(output: string): Clue[] {
  const text = plain(output);
  const unfinished = unfinishedOperations(text);
  const mentioned = uniq(text.match(resourceIds) ?? []);
  const blocks = text.split(errorStart);
  const errors = blocks.filter((block) => /^(Error: |\* )/.test(block));
  // A part of an error may be pasted without its first line.
  return (errors.length > 0 ? errors : blocks.filter((block) => statedRequestId.test(block))).flatMap((error) => {
    const line = error.replace(/\s+/g, ' ');
    const requestId = statedRequestId.exec(line)?.[1];
    const resources = uniq([...(line.match(resourceIds) ?? []), ...(line.match(groupName) ?? [])]);
    if (!concernsUs.test(line) || (!requestId && resources.length === 0)) return [];
    const suspects = resources.length > 0 ? resources : mentioned;
    return { requestId, resources, suspects, address: addressIn(error, resources, unfinished), text: line };
  });
}
