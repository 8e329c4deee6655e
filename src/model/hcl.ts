import { splitAddress } from './address.ts';
import type { Body, Hcl } from './fix.ts';
/** A quoted HCL string in which no text can start a template or end the string. */
export function hclString(text: string): string {
  const escaped = text
    .replace(/[\\"]/g, '\\$&')
    .replace(/[$%](?=\{)/g, '$&$&')
    .replace(
      /\p{Cc}/gu,
      (control) => shortEscapes[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  return `"${escaped}"`;
}

const shortEscapes: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export function hclValue(value: Hcl): string {
  if (Array.isArray(value)) return `[${value.map(hclValue).join(', ')}]`;
  return typeof value === 'object' ? value.expression : typeof value === 'string' ? hclString(value) : String(value);
}

/** Lines as `terraform fmt` lays them out. An undefined value is left out. */
export function hclArguments(body: Body): string[] {
  const entries = Object.entries(body).flatMap(([name, value]) => (value === undefined ? [] : { name, value }));
  const width = Math.max(...entries.map(({ name }) => name.length));
  return entries.map(({ name, value }) => `${name.padEnd(width)} = ${hclValue(value)}`);
}

export function hclBlock(header: string, body: Body, ...nested: string[]): string {
  const lines = [...hclArguments(body), ...nested.flatMap((block) => block.split('\n'))];
  return `${header} {\n${lines.map((line) => `  ${line}\n`).join('')}}`;
}

const step = String.raw`[\p{L}_][\p{L}\p{N}_-]*(\[(\d+|"([^"\\$%\p{Cc}]|\\.|\$\$\{|%%\{|[$%](?!\{))*")\])?`;
const addressPattern = new RegExp(`^${step}(\\.${step})+$`, 'u');

/** An address goes into a block unquoted, so it must be nothing more than an address. */
export function isAddress(text: string): boolean {
  return addressPattern.test(text);
}

/** An instance's key as an address has it, such as `[0]` or `["a"]`. */
export function keyOf(key: unknown): string {
  return typeof key === 'number' ? `[${key}]` : typeof key === 'string' ? `[${hclString(key)}]` : '';
}

export function resourceBlock(address: string, body: Body): string {
  return hclBlock(`resource ${splitAddress(address).resource.split('.').map(hclString).join(' ')}`, body);
}
