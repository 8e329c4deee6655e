import { groupBy, mapValues } from 'es-toolkit';
import type { Node } from 'web-tree-sitter';
import { functions, operators } from './functions.ts';
import { failure, isKnown, mayMake, memberOf, pairsOf, truthOf, unknown } from './values.ts';

/** Gives what a first name stands for, such as `var`, `each` or a resource type. */
export type Scope = (name: string) => unknown;
export type Expression = (scope: Scope) => unknown;

export const bind =
  (outer: Scope, names: Record<string, unknown>): Scope =>
  (name) =>
    Object.hasOwn(names, name) ? names[name] : outer(name);

export const childrenOf = (node: Node | undefined, type?: string): Node[] =>
  (node?.children ?? []).filter((child) => (type ? child.type === type : child.type !== 'comment'));

const expressionsIn = (node: Node | undefined): Expression[] => childrenOf(node, 'expression').map(compile);
const notKnown: Expression = () => unknown;
const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function unescaped(text: string): string {
  return text.replace(/\\(?:u(\w{4})|U(\w{8})|(.))|([$%])\4(?=\{)/g, (_, short, long, plain, sign) =>
    short || long ? String.fromCodePoint(Number.parseInt(short ?? long, 16)) : (sign ?? escapes[plain] ?? plain),
  );
}

/** The text is cut from between the interpolations, since the parser drops spaces there. */
function template(node: Node): Expression {
  if (node.descendantsOfType(['template_directive', 'strip_marker']).length > 0) return notKnown;
  const holes = childrenOf(node, 'template_interpolation');
  const starts = [1, ...holes.map(({ endIndex }) => endIndex - node.startIndex)];
  const ends = [...holes.map(({ endIndex, text }) => endIndex - node.startIndex - text.trimStart().length), -1];
  const texts = starts.map((start, index) => unescaped(node.text.slice(start, ends[index])));
  const inner = holes.flatMap(expressionsIn);
  if (inner[0] && inner.length === 1 && texts.join('') === '') return inner[0];
  return (scope) => {
    const values = inner.map((expression) => expression(scope));
    return isKnown(values) ? texts.map((text, index) => `${text}${values[index] ?? ''}`).join('') : unknown;
  };
}

/** The key and the value of each member of an object. A bare name is a key by itself. */
export function membersOf(object: Node | undefined): { key: Expression; value: Node }[] {
  return childrenOf(object, 'object_elem').flatMap((member) => {
    const [key, value] = childrenOf(member, 'expression');
    const name = key?.childCount === 1 && key.firstChild?.type === 'variable_expr' ? key.text : undefined;
    return key && value ? { key: name ? () => name : compile(key), value } : [];
  });
}

function objectOfPairs(pairs: unknown[][]): unknown {
  return pairs.some(([key]) => key === unknown) ? unknown : Object.fromEntries(pairs);
}

function loop(node: Node): Expression {
  const [intro] = childrenOf(node, 'for_intro');
  const [valueName = '', keyName = ''] = childrenOf(intro, 'identifier')
    .map(({ text }) => text)
    .reverse();
  const [collection = notKnown] = expressionsIn(intro);
  const [condition = () => true] = expressionsIn(childrenOf(node, 'for_cond')[0]);
  const results = expressionsIn(node);
  const isGrouped = childrenOf(node, 'ellipsis').length > 0;
  return (scope) => {
    const pairs = pairsOf(collection(scope));
    if (!pairs || !mayMake(pairs.length)) return unknown;
    const scopes = pairs.map(([key, value]) => bind(scope, { [keyName]: key, [valueName]: value }));
    const kept = scopes.map((inner) => truthOf(condition(inner)));
    if (kept.includes(undefined)) return unknown;
    const rows = scopes.filter((_, index) => kept[index]).map((inner) => results.map((result) => result(inner)));
    if (results.length === 1) return rows.map(([value]) => value);
    if (!isGrouped || objectOfPairs(rows) === unknown) return objectOfPairs(rows);
    const groups = groupBy(rows, ([key]) => String(key));
    return mapValues(groups, (same) => same.map(([, value]) => value));
  };
}

/** The value of the first that does not fail, in a list. */
function firstToPass(attempts: Expression[], scope: Scope): unknown[] {
  for (const attempt of attempts) {
    try {
      return [attempt(scope)];
    } catch (error) {
      if (error !== failure) throw error;
    }
  }
  return [];
}

function functionCall(node: Node): Expression {
  const name = node.firstChild?.text ?? '';
  const [list] = childrenOf(node, 'function_arguments');
  const args = expressionsIn(list);
  const spreads = childrenOf(list, 'ellipsis').length > 0;
  if (name === 'try') return (scope) => memberOf(firstToPass(args, scope), 0);
  if (name === 'can')
    return (scope) => firstToPass(args, scope).map((value) => value !== unknown || unknown)[0] ?? false;
  const call = functions.get(name);
  if (!call) return notKnown;
  return (scope) => {
    const values = args.map((argument) => argument(scope));
    return call(spreads ? [...values.slice(0, -1), ...[values.at(-1)].flat()] : values);
  };
}

function binary(node: Node): Expression {
  const parts = childrenOf(node);
  const at = parts.findIndex(({ type }) => Object.hasOwn(operators, type));
  const [left, right, sign = ''] = [term(parts.slice(0, at)), term(parts.slice(at + 1)), parts[at]?.type];
  const decisive = sign === '&&' ? false : sign === '||' ? true : undefined;
  return (scope) => {
    const a = left(scope);
    if (decisive !== undefined && truthOf(a) === decisive) return decisive;
    const b = right(scope);
    if (decisive !== undefined && truthOf(b) === decisive) return decisive;
    return a === unknown || b === unknown ? unknown : operators[sign]?.(a, b);
  };
}

const constant =
  (read: (text: string) => unknown) =>
  ({ text }: Node): Expression => {
    const value = read(text);
    return () => value;
  };

const compilers: Record<string, (node: Node) => Expression> = {
  numeric_lit: constant(Number),
  bool_lit: constant(truthOf),
  null_lit: constant(() => null),
  string_lit: constant((text) => unescaped(text.slice(1, -1))),
  quoted_template: template,
  heredoc_template: () => notKnown,
  variable_expr:
    ({ text }) =>
    (scope) =>
      scope(text),
  function_call: functionCall,
  for_tuple_expr: loop,
  for_object_expr: loop,
  binary_operation: binary,
  unary_operation(node) {
    const [sign, ...rest] = childrenOf(node);
    const [operand, negates] = [term(rest), sign?.type === '!'];
    return (scope) => {
      const value = operand(scope);
      return value === unknown ? unknown : negates ? !truthOf(value) : -Number(value);
    };
  },
  conditional(node) {
    const [condition = notKnown, then = notKnown, otherwise = notKnown] = expressionsIn(node);
    return (scope) => {
      const holds = truthOf(condition(scope));
      return holds === undefined ? unknown : (holds ? then : otherwise)(scope);
    };
  },
  tuple(node) {
    const items = expressionsIn(node);
    return (scope) => items.map((item) => item(scope));
  },
  object(node) {
    const members = membersOf(node).map(({ key, value }) => [key, compile(value)]);
    return (scope) => objectOfPairs(members.map((member) => member.map((side) => side(scope))));
  },
};

type Step = (value: unknown, scope: Scope) => unknown;

const through = (steps: Step[], start: unknown, scope: Scope): unknown =>
  steps.reduce((value, step) => step(value, scope), start);

/** An attribute, an index or a splat. After the old `.*`, an index picks from the result and not from each item. */
function stepOf(node: Node): Step {
  const inner = node.type === 'get_attr' ? node : (node.firstNamedChild ?? node);
  if (node.type !== 'splat') {
    const name = (inner.lastNamedChild ?? inner).text.replace('.', '').trim();
    const [key = () => name] = expressionsIn(inner);
    return (value, scope) => memberOf(value, key(scope));
  }
  const parts = childrenOf(inner).filter(({ isNamed }) => isNamed);
  const end = inner.type === 'attr_splat' ? parts.findIndex(({ text }) => text.startsWith('[')) : -1;
  const after = parts.map(stepOf);
  const each = after.splice(0, end === -1 ? parts.length : end);
  return (value, scope) => {
    if (value === unknown) return unknown;
    const items = [value ?? []].flat().map((item) => through(each, item, scope));
    return through(after, items, scope);
  };
}

/** The parser gives a value and its steps side by side. */
function term(nodes: Node[]): Expression {
  const [first, ...rest] = nodes.filter(({ isNamed }) => isNamed);
  const [start, steps] = [first ? compile(first) : notKnown, rest.map(stepOf)];
  return steps.length === 0 ? start : (scope) => through(steps, start(scope), scope);
}

/** What an expression gives, as far as that can be known before the apply. It throws where Terraform would fail. */
export function compile(node: Node): Expression {
  return compilers[node.type]?.(node) ?? term(childrenOf(node));
}
