/** A resource's attributes, or any other object of a state or plan. */
export type Values = Record<string, unknown>;

export function objectOf(value: unknown): Values {
  return typeof value === 'object' && value !== null ? (value as Values) : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function objectsOf(value: unknown): Values[] {
  return listOf(value).map(objectOf);
}

/** Terraform writes an unset value as null or "". */
export function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

export function textsOf(value: unknown): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}

/** A version 3 state holds numbers and flags as text. */
export function numberOf(value: unknown): number | undefined {
  return textOf(value) === undefined ? undefined : Number(value);
}

export function isTrue(value: unknown): boolean {
  return value === true || value === 'true';
}

/** Nests the keys of a version 3 state, such as `ingress.#` and `ingress.482069346.cidr_blocks.0`. */
export function unflatten(flat: Values): Values {
  const nested: Values = Object.create(null);
  for (const [key, value] of Object.entries(flat)) {
    const path = key.split('.');
    const last = path.pop() ?? '';
    const parent = path.reduce((at, name) => {
      at[name] = typeof at[name] === 'object' && at[name] ? at[name] : Object.create(null);
      return at[name] as Values;
    }, nested);
    parent[last] = value;
  }
  return objectOf(withLists(nested));
}

function withLists(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const members = Object.entries(value).filter(([name]) => name !== '#' && name !== '%');
  return '#' in value
    ? members.map(([, member]) => withLists(member))
    : Object.fromEntries(members.map(([name, member]) => [name, withLists(member)]));
}
