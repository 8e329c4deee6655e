import { withoutCredentials } from '../input/patterns.ts';

/**
 * Control characters, which move a cursor; direction marks, which reorder what is shown; and the start of what a CI
 * system takes for a command anywhere in a line. Not the line feed.
 */
const unprintable = /[^\n\P{Cc}]|[\p{Bidi_Control}\u2028\u2029]|#(?=#(?:vso|teamcity)?\[)/giu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Lines in which every character shows as itself, and no URL has its password. */
export function printableText(text: string): string {
  return withoutCredentials(text).replace(unprintable, escaped);
}

/** The same, as one line. */
export function printable(text: string): string {
  return printableText(text).replaceAll('\n', escaped);
}

/** Never cuts a surrogate pair in two, which AWS would refuse. */
export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
