import { partition, uniq } from 'es-toolkit';
import { splitAddress } from '../../model/address.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Clue, Operation } from '../../model/output.ts';
import { operationsIn, plain, withoutKeys } from './run.ts';

export const requestIdPattern = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/;
const statedRequestId = new RegExp(`request ?id: (${requestIdPattern.source})`, 'i');
const resourceIds = /(?<!peer: )\b(?:sg|vpn|cgw|rtb|acl)-[0-9a-f]{8,17}\b/g;
const groupName = /(?<=security group ')[^']+(?=' already exists)/g;
const concernsUs =
  /security.?group|vpn.?(connection|tunnel)|customer.?gateway|propagation|InvalidPermission|Route in Route Table|Error \w+ route\b(?! table)|route table (\(\S+\) )?association|network.?acl.*(entry|rule|to_port)|gress entry/i;
const errorStart = /^(?=(?:Error: |Warning: |\* \S+: ))/m;

/** Before 0.15 an error gives only the block, without module or key, and the error of a delete never gives even that. */
function addressIn(error: string, resources: string[], unfinished: Map<string, Operation[]>): string | undefined {
  const stated = /^ *with (\S.*), *$/m.exec(error)?.[1] ?? /^\* (\S+?)(?: \(destroy\))?: /.exec(error)?.[1];
  if (stated) return stated.replace(/\.(\d+)$/, '[$1]');
  const [, file, type, name] = /\bon (\S+) line \d+, in resource "(\S+)" "(\S+)"/.exec(error) ?? [];
  const [only, another] = file
    ? (unfinished.get(`${type}.${name}`) ?? [])
    : resources.flatMap((id) => unfinished.get(id) ?? []);
  if (only) return another ? undefined : only.address;
  return file && !/[/\\]/.test(file) ? `${type}.${name}` : undefined;
}

/** Such as `aws_s3_bucket.logs: creating S3 Bucket (logs)`. The rest of an error may quote any value. */
export function nameOfError({ address, text = '' }: Clue): string {
  const [summary = ''] = text.replace(/^(Error: |\* \S+ )+/, '').split(/: | with \S+, on | on \S+ line \d|\. /, 1);
  return [address, withoutKeys(summary.trim()).slice(0, 120)].filter(Boolean).join(': ');
}

/** What the output of `terraform apply` tells. */
export interface Run {
  operations: Operation[];
  /** The errors that are about groups, VPNs, routes or ACLs. */
  clues: Clue[];
  others: Clue[];
}

export function readRun(output: string): Run {
  const text = plain(output);
  const operations = operationsIn(text);
  const unfinished = indexBy(operations, ({ address, verb, id = '', endsAt }) =>
    endsAt === undefined ? [verb === 'destroy' ? id : splitAddress(address).resource] : [],
  );
  const mentioned = uniq(text.match(resourceIds) ?? []);
  const blocks = text.split(errorStart);
  // Terraform 0.11 lists its errors under one that says only that.
  const errors = blocks.filter((block) => /^(Error: |\* \S+: )/.test(block));
  const told = errors.length > 1 ? errors.filter((block) => !block.startsWith('Error: Error applying plan')) : errors;
  // A part of an error may be pasted without its first line.
  const all = (told.length > 0 ? told : blocks.filter((block) => statedRequestId.test(block))).map((error) => {
    const line = error.replace(/\s+/g, ' ');
    const resources = uniq([...(line.match(resourceIds) ?? []), ...(line.match(groupName) ?? [])]);
    const suspects = resources.length > 0 ? resources : mentioned;
    return {
      requestId: statedRequestId.exec(line)?.[1],
      resources,
      suspects,
      address: addressIn(error, resources, unfinished),
      text: line,
    };
  });
  const [clues, others] = partition(
    all,
    (one) => concernsUs.test(one.text) && (!!one.requestId || !!one.address || one.resources.length > 0),
  );
  return { operations, clues, others };
}
