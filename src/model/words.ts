/** What ends a list of which `count` items are left out. */
export const andMore = (count: number): string => (count > 0 ? ` and ${count} more` : '');

/** Such as `a, b and 3 more`. */
export const firstFew = (names: string[], most: number): string =>
  names.slice(0, most).join(', ') + andMore(names.length - most);
