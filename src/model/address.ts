export const keyPattern = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const moduleStep = new RegExp(String.raw`module\.([^.[]+)(${keyPattern})?(?:\.|$)`, 'gy');
const lastKey = new RegExp(`${keyPattern}$`);

export interface ModuleStep {
  name: string;
  /** Such as `[0]` or `["a"]`; empty without `count` or `for_each`. */
  key: string;
  /** The module instance that it leads to, such as `module.app["eu"].module.db`. */
  module: string;
}

/** The module calls at the start of an address, outermost first. */
export function moduleSteps(address: string): ModuleStep[] {
  if (!address.startsWith('module.')) return [];
  return Array.from(address.matchAll(moduleStep), ({ 0: step, 1: name = '', 2: key = '', index }) => ({
    name,
    key,
    module: address.slice(0, index + step.length).replace(/\.$/, ''),
  }));
}

export const withoutKey = (address: string): string => address.replace(lastKey, '');

/** `resource` is `TYPE.NAME` or `data.TYPE.NAME`, and `module` is empty for the root. */
export function splitAddress(address: string): { module: string; resource: string; key: string } {
  const module = moduleSteps(address).at(-1)?.module ?? '';
  const block = withoutKey(address);
  return { module, resource: block.slice((module && module.length + 1) || 0), key: address.slice(block.length) };
}

export const within = (module: string, address: string): string => (module ? `${module}.${address}` : address);

/** Stands in a plan for a value that is unknown until the apply, and equals no other. */
export const unknownIn = (address: string, attribute: string): string => `(unknown ${attribute} of ${address})`;

export const isUnknown = (text: string): boolean => text.startsWith('(unknown ');

export const typeOf = (address: string): string => splitAddress(address).resource.split('.', 1).join();

/** Equal for all the instances that one block makes through one chain of module calls. */
export function blockOf(address: string): string {
  return [...moduleSteps(address).map(({ name }) => `module.${name}`), splitAddress(address).resource].join('.');
}

/** The same instance, once its block has another name. */
export function renamed(address: string, name: string): string {
  const { module, key } = splitAddress(address);
  return within(module, `${typeOf(address)}.${name}${key}`);
}

/** Where a move of `from`, which may be a whole resource or module, takes an address. */
export function moved(address: string, from: string, to: string): string {
  return address.startsWith(from) && /^($|[.[])/.test(address.slice(from.length))
    ? to + address.slice(from.length)
    : address;
}
