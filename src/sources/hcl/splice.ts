import type { Node } from 'web-tree-sitter';
import type { Splice } from '../../model/source.ts';
import { childrenOf } from './expression.ts';
import type { Block, Written } from './syntax.ts';

const step = '  ';

const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;

function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end === -1 ? text.length : end - Number(text[end - 1] === '\r');
}

const nextLine = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length;
const before = ({ node, text }: Written): string => text.slice(lineStart(text, node.startIndex), node.startIndex);
const indentOf = (written: Written): string => before(written).replace(/\S.*/s, '');
const isFirstOnLine = (written: Written): boolean => before(written).trim() === '';

/** The parser counts the blanks before some nodes as theirs. */
const startOf = ({ endIndex, text }: Node): number => endIndex - text.trimStart().length;

export const replacing = ({ node, file }: Written, text: string): Splice => ({
  file,
  start: startOf(node),
  end: node.endIndex,
  text,
});

export const inserting = ({ file }: Written, at: number, text: string): Splice => ({ file, start: at, end: at, text });

/** Where a node ends, with the comma that follows an item. */
function endOf({ node }: Written): number {
  return node.nextSibling?.text === ',' ? node.nextSibling.endIndex : node.endIndex;
}

/** Takes an attribute, a block or an item out, with its lines where it has them to itself. Comments stay. */
export function deleting(written: Written, keepsExpressions = false): Splice {
  const { node, file, text } = written;
  const end = endOf(written);
  const rest = text.slice(end, lineEnd(text, end));
  const isInExpression = ({ parent }: Node): boolean => !['body', 'block'].includes(parent?.type ?? '');
  const comments = node.descendantsOfType('comment').filter((one) => !(keepsExpressions && isInExpression(one)));
  const kept = comments.map((comment) => `${indentOf(written)}${comment.text.trimEnd()}\n`).join('');
  if (isFirstOnLine(written) && rest.trim() === '') {
    const start = lineStart(text, node.startIndex);
    // A block takes the blank line before it along, so that none is left doubled.
    const gap = node.type === 'block' && !kept && text.slice(lineStart(text, start - 1), start).trim() === '';
    return { file, start: gap ? lineStart(text, start - 1) : start, end: nextLine(text, end), text: kept };
  }
  const comma = end === node.endIndex && !isFirstOnLine(written) && node.previousSibling?.text === ',';
  return comma
    ? { file, start: node.previousSibling.startIndex, end, text: '' }
    : { file, start: node.startIndex, end: end + rest.length - rest.trimStart().length, text: '' };
}

/** The ranges that move with an item: itself and, where it has lines of its own, the comments above and after it. */
function rangesOf(item: Written, earlier: Node | undefined): [number, number][] {
  const { node, text } = item;
  const end = endOf(item);
  const own: [number, number] = [startOf(node), node.endIndex];
  if (!isFirstOnLine(item) || !/^\s*($|#|\/\/)/.test(text.slice(end, lineEnd(text, end)))) return [own];
  const above = nextLine(text, earlier?.endIndex ?? node.parent?.startIndex ?? 0);
  return [own, [above, lineStart(text, node.startIndex)], [end, lineEnd(text, end)]];
}

export function reordering(tuple: Written, order: number[]): Splice[] {
  const items = childrenOf(tuple.node, 'expression');
  const ranges = items.map((node, index) => rangesOf({ ...tuple, node }, items[index - 1]));
  const parts = ranges.every(({ length }) => length > 1) ? 3 : 1;
  return order.flatMap((from, to) =>
    (from === to ? [] : (ranges[to] ?? [])).slice(0, parts).map(([start, end], part) => ({
      file: tuple.file,
      start,
      end,
      text: tuple.text.slice(...(ranges[from]?.[part] ?? [])),
    })),
  );
}

/** Adds lines to a block: `for_each` at its start, other arguments after its last one, and a nested block at its end. */
export function adding(block: Block, lines: string, isBlock = false): Splice[] {
  const { node, file, text } = block;
  const [open = node, close = node] = ['block_start', 'block_end'].map((type) => childrenOf(node, type)[0]);
  const members = childrenOf(childrenOf(node, 'body')[0]);
  const [first] = members;
  const isOneLine = open.startPosition.row === close.startPosition.row;
  const indent = first && !isOneLine ? indentOf({ ...block, node: first }) : indentOf(block) + step;
  const last = (isBlock ? members : members.filter(({ type }) => type === 'attribute')).at(-1);
  const sign = last && !isBlock && !isOneLine ? (last.child(1)?.startIndex ?? 0) - last.startIndex : 0;
  const aligned = lines.replace(/^\S+(?= =)/, (name) => name.padEnd(sign - 1));
  const added = `${isBlock && last ? '\n' : ''}${aligned.replace(/^(?=.)/gm, indent)}`;
  if (!isOneLine && lines.startsWith('for_each'))
    return [inserting(block, nextLine(text, open.endIndex), `${indent}${lines}\n\n`)];
  if (!isOneLine) return [inserting(block, nextLine(text, (last ?? open).endIndex), `${added}\n`)];
  const end = first?.endIndex ?? open.endIndex;
  return [
    ...(first ? [{ file, start: open.endIndex, end: first.startIndex, text: `\n${indent}` }] : []),
    inserting(block, end, `\n${added}`),
    { file, start: end, end: close.endIndex, text: `\n${indentOf(block)}}` },
  ];
}

/** Puts a top-level block after another. */
export const following = (block: Block, text: string): Splice =>
  inserting(block, lineEnd(block.text, block.node.endIndex), `\n\n${text}`);
