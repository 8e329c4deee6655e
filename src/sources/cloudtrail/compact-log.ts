import { actionsByEventName } from '../../families/index.ts';
import { decodeText, parseJsonText } from '../../input/json.ts';

// Most of a trail concerns no cause, and parsing is most of the cost. CloudTrail writes compact JSON whose records all
// start alike, so they can be cut apart and passed over as text.

const logStart = '{"Records":[';
const logEnd = ']}';
const recordStart = '{"eventVersion":';
const boundary = `},${recordStart}`;

/** Text this short is collected cheaply, which a whole file's is not. */
const batchBytes = 64 * 1024;

/** False only for one whole record of another action. What follows its id may be junk, or a second log file. */
function mayMatter(record: string): boolean {
  const name = /"eventSource":"[^"]+","eventName":"(\w+)"/.exec(record)?.[1];
  if (!name || actionsByEventName.has(name)) return true;
  const idAt = record.search(/"eventID":/);
  return idAt === -1 || /\}(,[^"]|\s*\{)/.test(record.slice(idAt));
}

/** The text of each record, without the start and the closing brace that all have. */
function* recordBodies(log: Buffer): Generator<string> {
  for (let start = logStart.length + recordStart.length; start < log.length; ) {
    const next = log.indexOf(boundary, start + batchBytes);
    const end = next === -1 ? log.length - `}${logEnd}`.length : next;
    yield* decodeText(log.subarray(start, end)).split(boundary);
    start = end + boundary.length;
  }
}

/** The records, with undefined for each that cannot matter. Undefined where the file is laid out in any other way. */
export function recordsOfCompactLog(bytes: Uint8Array): unknown[] | undefined {
  const log = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const hasAt = (text: string, at: number): boolean => log.toString('latin1', at, at + text.length) === text;
  if (!hasAt(logStart + recordStart, 0) || !hasAt(`}${logEnd}`, log.length - 3)) return undefined;
  const parse = (body: string): unknown => parseJsonText(`${recordStart}${body}}`, 'a record');
  try {
    let last = '';
    const records = Array.from(recordBodies(log), (body) => {
      last = body;
      return mayMatter(body) ? parse(body) : undefined;
    });
    // Only a file that is whole ends in a whole record.
    return records.with(-1, parse(last));
  } catch {
    return undefined;
  }
}
