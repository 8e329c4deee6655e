import { isObject } from '../../input/fields.ts';
import { decodeText, parseJsonText } from '../../input/json.ts';
import type { Call } from '../../model/call.ts';
import { InputError, mostValues, OverLimit } from '../../model/errors.ts';
import { recordsOfCompactLog } from './compact-log.ts';
import { toCall } from './record.ts';

export interface Events {
  calls: Call[];
  /** Records and files that could not be read. */
  skipped: { what: string; reason: string }[];
}

/** A record, the fault that stands in its place, or undefined for one that is known not to matter. */
type Entry = unknown;

function entriesOfDocument(document: unknown): Entry[] {
  if (Array.isArray(document)) return document;
  if (isObject(document) && 'digestStartTime' in document) return [];
  const records = isObject(document) && (document.Records ?? document.Events);
  return Array.isArray(records) ? records : [document];
}

function orFault<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** Between JSON Lines, between the values that `jq` prints, and between log files that `zcat` has joined. */
const betweenDocuments = /\n(?=[^\s\]}])|(?<=\})(?=\{"\w)/;

const isParsed = (document: unknown): boolean => isObject(document) && !(document instanceof InputError);

function* entriesOfText(text: string, name: string): Generator<Entry> {
  const whole = orFault(() => parseJsonText(text, name));
  if (!(whole instanceof InputError)) return yield* entriesOfDocument(whole);
  const parse = (piece: string): unknown => orFault(() => parseJsonText(piece, 'holds text that'));
  const pieces = (most: number): string[] => text.trimStart().split(betweenDocuments, most);
  if (whole instanceof OverLimit || !pieces(2).map(parse).some(isParsed)) throw wrongFile(text, name) ?? whole;
  let document: unknown;
  for (const piece of pieces(mostValues)) {
    document = parse(piece);
    yield* entriesOfDocument(document);
  }
  if (document instanceof InputError && !text.endsWith('\n'))
    throw new InputError(`${name} is cut short: its last record ends early`);
}

const mostSkipped = 10_000;

/** `read` counts the good records, whether or not they concern a cause. */
export function eventsOfEntries(
  entries: Iterable<Entry>,
  nameAt: (index: number) => string,
): Events & { read: number } {
  const events: Events = { calls: [], skipped: [] };
  let read = 0;
  for (const entry of entries) {
    const call = entry === undefined || entry instanceof InputError ? entry : orFault(() => toCall(entry));
    if (call instanceof InputError) {
      const what = nameAt(read + events.skipped.length);
      if (events.skipped.push({ what, reason: call.message }) > mostSkipped)
        throw new OverLimit(`${what} ${call.message}, which passes the limit of ${mostSkipped} bad records`);
    } else {
      read++;
      if (call) events.calls.push(call);
    }
  }
  return { ...events, read };
}

/** The calls in one file of any layout. A bad record among good ones is skipped; a file with no good one is refused. */
export function parseEvents(bytes: Uint8Array, name: string): Events {
  const entries = recordsOfCompactLog(bytes) ?? entriesOfText(decodeText(bytes), name);
  const { read, ...events } = eventsOfEntries(entries, (index) => `${name}, record ${index + 1}`);
  const [first] = events.skipped;
  if (!first || read > 0) return events;
  const text = decodeText(bytes);
  if (/"eventName"|"CloudTrailEvent"/.test(text)) throw new InputError(`${first.what} ${first.reason}`);
  throw wrongFile(text, name) ?? new WrongFile(`${name} is not CloudTrail: it holds no records`);
}

/** A file that never was CloudTrail, so that no event is lost with it. */
export class WrongFile extends InputError {}

/** What people give in place of events, each with the way out. */
const lookalikes: [RegExp, string][] = [
  [
    /^[^\n{[]*\bEvent name\b/i,
    "is the console's CSV download, which has no parameters or error messages. Choose Download as JSON instead",
  ],
  [/"@module":\s*"(terraform|tofu)/, "holds Terraform's -json log lines. Pipe those of an apply to `tfmedic why -`"],
  [/"(planned_values|resource_changes)":/, 'is a Terraform plan. Give it to `tfmedic check`'],
  [/"(lineage|root_module|encryption_version|backend)":/, 'is a Terraform state. Give it with --state'],
  [
    /"(SecurityGroups|SecurityGroupRules|VpnConnections|RouteTables)":/,
    'is the output of `aws ec2 describe-*`. Give it with --snapshot',
  ],
  [/^(?=PK).{4}.*tfplan/s, 'is a binary Terraform plan. Run `terraform show -json` on it, then `tfmedic check`'],
  [/^\W{0,20}Error: /m, "looks like Terraform's output. Pipe it to `tfmedic why -`"],
  [/^\s*[^\s[{]/, 'is not CloudTrail: it is not JSON'],
];

function wrongFile(text: string, name: string): WrongFile | undefined {
  const start = text.slice(0, 100_000);
  const isEvents = /"eventName"\s*:/.test(start) && /^\s*[[{]/.test(start);
  const fault = isEvents ? undefined : lookalikes.find(([mark]) => mark.test(start))?.[1];
  return fault ? new WrongFile(`${name} ${fault}`) : undefined;
}
