import { escapeRegExp } from 'es-toolkit';

/** `*` stands for any text. Brackets and dots, which addresses are full of, stand for themselves. */
export function fits(pattern: string, text: string | undefined): boolean {
  if (!pattern.includes('*') || text === undefined) return pattern === text;
  return new RegExp(`^${pattern.split(/\*+/).map(escapeRegExp).join('.*')}$`, 's').test(text);
}

/** A URL may carry a password before its host, or a token in its query. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/(\w:\/\/?)(?:[^\s/@:<>"]{0,200}:[^\s<>"]{0,500}|(?<=\/\/)[^\s/@<>"]{1,200})@/g, '$1***@')
    .replace(
      /(https?:\/\/?[^\s?<>"]{1,500}\?)[^\s<>"]{0,500}(?:token|signature|key|password|sig)=[^\s<>"\\]*/gi,
      '$1***',
    );
}
