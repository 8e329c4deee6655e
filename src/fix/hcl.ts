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

export function hclList(items: string[]): string {
  return `[${items.map(hclString).join(', ')}]`;
}

/** A block as `terraform fmt` lays it out. The values are HCL already; an undefined one is left out. */
export function hclBlock(
  header: string,
  values: Record<string, string | number | undefined>,
  ...nested: string[]
): string {
  const entries = Object.entries(values).filter(([, value]) => value !== undefined);
  const width = Math.max(...entries.map(([name]) => name.length));
  const lines = [
    ...entries.map(([name, value]) => `${name.padEnd(width)} = ${value}`),
    ...nested.flatMap((block) => block.split('\n')),
  ];
  return `${header} {\n${lines.map((line) => `  ${line}\n`).join('')}}`;
}

const step = String.raw`[\p{L}_][\p{L}\p{N}_-]*(\[(\d+|"([^"\\$%\p{Cc}]|\\.|\$\$\{|%%\{|[$%](?!\{))*")\])?`;
const addressPattern = new RegExp(`^${step}(\\.${step})+$`, 'u');

/** An address goes into a block unquoted, so it must be nothing more than an address. */
export function isAddress(text: string): boolean {
  return addressPattern.test(text);
}
