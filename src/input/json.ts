import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError, mostNesting, mostValues, OverLimit } from '../model/errors.ts';

/** UTF-8, or what a byte order mark says. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** An enum, because the bundler writes its numbers in place, which makes the scan a third faster. */
enum Char {
  quote = 0x22,
  comma = 0x2c,
  openList = 0x5b,
  backslash = 0x5c,
  closeList = 0x5d,
  openObject = 0x7b,
  closeObject = 0x7d,
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === Char.backslash) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** Up to the next bracket, or string with an escape. The count keeps the engine's stack small. */
const plainRun = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*){0,500}/y;

/** Applies the limits before the parser spends memory. Gives the depth at the end, which is 0 for whole JSON. */
function checkedDepth(text: string, name: string): number {
  let [depth, values] = [0, 0];
  function countValue(): void {
    if (++values > mostValues) throw new OverLimit(`${name} holds more than the limit of ${mostValues} values`);
  }
  if (text.length > mostValues)
    for (let at = text.indexOf(','); at !== -1; at = text.indexOf(',', at + 1)) countValue();
  for (let at = 0; at < text.length && depth >= 0; at++) {
    plainRun.lastIndex = at;
    plainRun.test(text);
    at = plainRun.lastIndex;
    const code = text.charCodeAt(at);
    if (code === Char.quote) at = endOfString(text, at);
    else if (code === Char.closeList || code === Char.closeObject) depth--;
    else if (code === Char.openList || code === Char.openObject) {
      countValue();
      if (++depth > mostNesting) throw new OverLimit(`${name} is nested deeper than the limit of ${mostNesting}`);
    }
  }
  return depth;
}

/** The parser's own message quotes the input, which may hold a key, so only its position is used. */
function faultIn(text: string, depth: number, error: Error): string {
  if (text.trim() === '') return 'is empty';
  if (!/^\s*[[{]/.test(text)) return 'is not JSON';
  const position = Number(/ at position (\d+)/.exec(error.message)?.[1]);
  const atEnd = position >= text.trimEnd().length || error.message.includes('end of JSON');
  if (depth > 0 && atEnd) return 'is cut short: its JSON ends early';
  if (Number.isNaN(position)) return 'is not valid JSON';
  let line = 1;
  for (let at = 0; at < position; at++) if (text[at] === '\n') line++;
  return `is not valid JSON (line ${line})`;
}

export function parseJsonText(text: string, name: string): unknown {
  const depth = checkedDepth(text, name);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${name} ${faultIn(text, depth, error as Error)}`);
  }
}

export function parseJson(bytes: Uint8Array, name: string): unknown {
  return parseJsonText(decodeText(bytes), name);
}

const leastBatchBytes = 2 ** 18;

/**
 * A JSON object without the items of one of its lists, and those items in batches that can be parsed one at a time.
 * Undefined where it has no such list, or is cut short.
 */
export function splitList(bytes: Uint8Array, name: string): { rest: Uint8Array; batches: Uint8Array[] } | undefined {
  const key = Buffer.from(JSON.stringify(name));
  const cuts: number[] = [];
  let [depth, isNamed] = [0, false];
  for (let at = 0; at < bytes.length; at++) {
    const code = bytes[at];
    if (code === Char.quote) {
      if (depth === 1) isNamed = key.equals(bytes.subarray(at, at + key.length));
      for (at++; at < bytes.length && bytes[at] !== Char.quote; at++) if (bytes[at] === Char.backslash) at++;
    } else if (code === Char.openList || code === Char.openObject) {
      if (++depth === 2 && isNamed && code === Char.openList) cuts.push(at);
    } else if (code === Char.closeList || code === Char.closeObject) {
      if (--depth > 1 || cuts.length === 0) continue;
      const rest = Buffer.concat([bytes.subarray(0, (cuts[0] ?? 0) + 1), bytes.subarray(at)]);
      return { rest, batches: cuts.map((cut, index) => bytes.subarray(cut + 1, cuts[index + 1] ?? at)) };
    } else if (code === Char.comma && depth === 2 && at - (cuts.at(-1) ?? at) > leastBatchBytes) cuts.push(at);
  }
  return undefined;
}
