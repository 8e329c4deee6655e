import { memoize } from 'es-toolkit';

// Older EC2 actions log `ikeVersionSet: {items: [...]}`. Newer ones log `IKEVersion`, as one element or an array,
// inside a wrapper. These readers take both.

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const stem = memoize((name: string): string => name.toLowerCase().replace(/(set|s)$/, ''));

export function field(parent: unknown, name: string): unknown {
  if (!isObject(parent)) return undefined;
  if (name in parent) return parent[name];
  const key = Object.keys(parent).find((other) => stem(other) === stem(name));
  return key && parent[key];
}

export function asText(value: unknown): string | undefined {
  const scalar = isObject(value) ? (value.content ?? field(value, 'value')) : value;
  return scalar === '' || scalar === undefined || typeof scalar === 'object' ? undefined : String(scalar);
}

export function text(parent: unknown, name: string): string | undefined {
  return asText(field(parent, name));
}

export function list(parent: unknown, name: string): unknown[] {
  const value = field(parent, name);
  const items = field(value, 'items') ?? value ?? '';
  if (Array.isArray(items)) return items;
  return items === '' || (isObject(items) && Object.keys(items).length === 0) ? [] : [items];
}

/** A wrapper's name is not dependable, but it is the only member and starts with a capital. */
export function unwrapped(parameters: unknown): unknown {
  const [first, ...others] = isObject(parameters) ? Object.entries(parameters) : [];
  return first && others.length === 0 && /^[A-Z]/.test(first[0]) && isObject(first[1]) ? first[1] : parameters;
}
