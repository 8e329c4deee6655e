import { readFile } from 'node:fs/promises';
import { causeNames } from '../causes/index.ts';
import { InputError } from '../model/errors.ts';

/** Two folders up is the package, from here and from the bundle alike. */
async function pageOf(cause: string): Promise<string> {
  const page = await readFile(new URL(`../../docs/causes/${cause}.md`, import.meta.url), 'utf8');
  // A link to another page leads nowhere in a terminal.
  return page.replace(/\[([^\][]+)\]\([\w./-]+\.md[\w#-]*\)/g, '$1');
}

function firstSentence(page: string): string {
  const paragraph = page.split(/\r?\n\r?\n/).find((block) => !block.startsWith('#')) ?? '';
  return paragraph.replace(/\s+/g, ' ').replace(/(?<=\.) [A-Z`].*/, '');
}

export async function explain(cause: string | undefined): Promise<string> {
  const names = causeNames.toSorted();
  if (cause === undefined) {
    const width = Math.max(...names.map((name) => name.length));
    const lines = names.map(async (name) => `${name.padEnd(width)}  ${firstSentence(await pageOf(name))}\n`);
    return (await Promise.all(lines)).join('');
  }
  if (names.includes(cause)) return pageOf(cause);
  const similar = names.filter((name) => name.includes(cause.toLowerCase()));
  const hint = similar.length > 0 ? `Did you mean ${similar.join(' or ')}?` : '`tfmedic explain` lists them.';
  throw new InputError(`${cause} is not a known cause. ${hint}`);
}
