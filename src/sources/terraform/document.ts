import { decodeText, parseJsonText } from '../../input/json.ts';
import { objectOf, type Values } from '../../input/values.ts';
import { InputError } from '../../model/errors.ts';

/** A file that is not what was asked for, as opposed to one that is and cannot be read. */
export class WrongFileError extends InputError {}

const convert = 'terraform show -json PLANFILE > plan.json';

const kinds: { kind: string; is(document: Values): boolean; wayOut?: string }[] = [
  {
    kind: 'a plan',
    is: (document) => 'planned_values' in document || 'resource_changes' in document,
    wayOut: 'Give it to tfmedic check.',
  },
  {
    kind: "a backend's settings",
    is: (document) => 'backend' in document,
    wayOut: 'Give the state where it is kept, or the output of terraform state pull.',
  },
  {
    kind: 'a state',
    is: (document) =>
      'format_version' in document ||
      'encryption_version' in document ||
      ('version' in document && ('resources' in document || 'modules' in document) && !('detail' in document)),
    wayOut: `Make a plan with terraform plan -out PLANFILE, then ${convert}`,
  },
  {
    kind: 'CloudTrail events',
    is: (document) => 'Records' in document || 'eventName' in document,
    wayOut: 'Give them to tfmedic diagnose.',
  },
];

/** Parses a state or plan, and says what a file is when it is the other, or something else. */
export function parseDocument(bytes: Uint8Array, name: string, wanted: 'a state' | 'a plan'): Values {
  const wrong = (what: string): WrongFileError => new WrongFileError(`${name} ${what}`);
  const text = decodeText(bytes);
  if (!/\S/.test(text)) throw wrong('is empty');
  if (text.startsWith('PK')) throw wrong(`is a binary plan file. Convert it: ${convert}`);
  if (/^\s*\{\s*"@level"/.test(text))
    throw wrong(`holds the log lines of terraform plan -json, not ${wanted}. Use plan -out PLANFILE, then ${convert}`);
  if (!/^\s*\{/.test(text)) throw wrong(`is not ${wanted} in JSON`);
  const document = objectOf(parseJsonText(text, name));
  const found = kinds.find(({ is }) => is(document));
  if (found?.kind === wanted) return document;
  throw wrong(
    found ? `holds ${found.kind}, not ${wanted}. ${found.wayOut}` : `is not ${wanted} of Terraform or OpenTofu`,
  );
}
