import grammar from '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm';
import { groupBy, memoize, once } from 'es-toolkit';
import { Language, type Node, Parser } from 'web-tree-sitter';
import runtime from 'web-tree-sitter/web-tree-sitter.wasm';
import { isObject } from '../../input/fields.ts';
import { InputError } from '../../model/errors.ts';
import type { Position } from '../../model/source.ts';
import { childrenOf, compile, type Expression, membersOf, type Scope, unescaped } from './expression.ts';
import { toSet, unknown } from './values.ts';

/** A part of a file. */
export interface Written {
  node: Node;
  file: string;
  /** All of the file. */
  text: string;
}

/** Its node is the expression. */
export interface Attribute extends Written {
  /** Compiled on first use, since few of a module's expressions are ever needed. */
  value: Expression;
}

interface Body {
  attributes: Map<string, Attribute>;
  blocks: Block[];
}

export interface Block extends Position, Written {
  type: string;
  labels: string[];
  body(): Body;
}

export const kindOf = ({ type, labels }: Block): string | undefined => (type === 'dynamic' ? labels[0] : type);

export const nestedIn = (block: Block, kind: string): Block[] =>
  block.body().blocks.filter((inner) => kindOf(inner) === kind);

/** The block that has the arguments: a dynamic block's `content`, and any other itself. */
export const contentOf = (block: Block): Block => (block.type === 'dynamic' && nestedIn(block, 'content')[0]) || block;

export const iteratorOf = ({ body, labels }: Block): string =>
  body().attributes.get('iterator')?.node.text ?? labels.join();

/** The list that an expression is, where it is written as one and nothing more. */
export function tupleOf(expression: Node | undefined): Node | undefined {
  const inner = expression?.childCount === 1 ? expression.firstChild?.firstChild : undefined;
  return inner?.type === 'tuple' ? inner : undefined;
}

/** By the text of an attribute. Each look at a node is a call into WebAssembly, and most lines are written many times. */
const compiled = new Map<string, Expression>();

function attributeOf(whole: Node, file: string, text: string): [string, Attribute] {
  const line = text.slice(whole.startIndex, whole.endIndex);
  const [name = ''] = line.split(/[\s=/#]/, 1);
  const expression = once(() => childrenOf(whole, 'expression')[0] ?? whole);
  function value(scope: Scope): unknown {
    if (name.endsWith('preshared_key')) return unknown;
    const evaluate = compiled.get(line) ?? compile(expression());
    compiled.set(line, evaluate);
    return evaluate(scope);
  }
  return [
    name,
    {
      get node() {
        return expression();
      },
      file,
      text,
      value,
    },
  ];
}

function blockOf(node: Node, file: string, text: string): Block {
  const parts = node.namedChildren;
  const kinds = parts.map(({ type }) => type);
  const [type = '', ...labels] = parts
    .filter((_, index) => kinds[index] === 'identifier' || kinds[index] === 'string_lit')
    .map(({ startIndex, endIndex }) => unescaped(text.slice(startIndex, endIndex).replace(/^"|"$/g, '')));
  const body = once(() => bodyOf(parts[kinds.indexOf('body')], file, text));
  return { type, labels, node, file, text, line: node.startPosition.row + 1, body };
}

function bodyOf(body: Node | undefined, file: string, text: string): Body {
  const { attribute = [], block = [] } = groupBy(body?.namedChildren ?? [], ({ type }) => type);
  return {
    attributes: new Map(attribute.map((node) => attributeOf(node, file, text))),
    blocks: block.map((node) => blockOf(node, file, text)),
  };
}

const loadParser = once(async (): Promise<Parser> => {
  await Parser.init({ wasmBinary: runtime } as never);
  return new Parser().setLanguage(await Language.load(grammar));
});

/** Each call of an installed module has a copy of its own, and `fix` reads the source twice, so one text is parsed once. */
const parsed = memoize(async (text: string) => {
  const root = (await loadParser()).parse(text)?.rootNode;
  return { root, bodyIn: memoize((file: string) => bodyOf(childrenOf(root, 'body')[0], file, text)) };
});

/** The top level of a file. The error gives only a line, since the text may hold a key. */
export async function parseHcl(text: string, file: string): Promise<Body> {
  const { root, bodyIn } = await parsed(text);
  if (root && !root.hasError) return bodyIn(file);
  let fault = root;
  for (let inner = root; inner; inner = inner.children.find(({ hasError }) => hasError)) fault = inner;
  throw new InputError(`${file} is not HCL that tfmedic can parse (near line ${(fault?.startPosition.row ?? 0) + 1})`);
}

/** A value as a variable's type makes it: sets are sets, and an object has just its attributes, with their defaults. */
export function ofType(type: Node | undefined, value: unknown): unknown {
  const call = type?.firstChild?.type === 'function_call' ? type.firstChild : undefined;
  const [inner, fallback] = childrenOf(childrenOf(call, 'function_arguments')[0], 'expression');
  const name = call?.firstChild?.text;
  if (name === 'optional') return ofType(inner, value ?? (fallback ? compile(fallback)(() => unknown) : null));
  if (Array.isArray(value) && (name === 'list' || name === 'set')) {
    const items = value.map((item) => ofType(inner, item));
    return name === 'list' ? items : items.includes(unknown) ? unknown : toSet(items);
  }
  if (!isObject(value) || (name !== 'map' && name !== 'object')) return value;
  const members =
    name === 'map'
      ? Object.keys(value).map((key) => ({ key, type: inner }))
      : membersOf(inner?.firstChild?.firstChild ?? undefined).map(({ key, value }) => ({
          key: String(key(() => '')),
          type: value,
        }));
  return Object.fromEntries(members.map(({ key, type }) => [key, ofType(type, value[key] ?? null)]));
}
