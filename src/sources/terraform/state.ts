import { hclString } from '../../fix/hcl.ts';
import { numberOf, objectOf, objectsOf, textOf, textsOf, unflatten, type Values } from '../../input/values.ts';
import type { Declaration, StateInfo } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import { dateBy, type Instance, toDeclaration } from './declarations.ts';
import { parseDocument } from './document.ts';

export interface State {
  info: StateInfo;
  declarations: Declaration[];
}

type Visit = (instance: Instance, values: Values, provider?: string) => void;

export function keyOf(key: unknown): string {
  return typeof key === 'number' ? `[${key}]` : typeof key === 'string' ? `[${hclString(key)}]` : '';
}

function visitVersion3(document: Values, state: StateInfo, visit: Visit): void {
  for (const { path, resources } of objectsOf(document.modules)) {
    const module = textsOf(path)
      .slice(1)
      .map((name) => `module.${name}.`)
      .join('');
    for (const [name, resource] of Object.entries(objectOf(resources))) {
      const { type, primary, deposed } = objectOf(resource);
      const address = module + name.replace(/\.(\d+)$/, '[$1]');
      for (const [index, { id, attributes, tainted }] of name.startsWith('data.')
        ? []
        : [objectOf(primary), ...objectsOf(deposed)].entries()) {
        visit(
          { address, type: String(type), state, tainted: tainted === true, deposed: index > 0 },
          { id, ...unflatten(objectOf(attributes)) },
        );
      }
    }
  }
}

function visitVersion4(document: Values, state: StateInfo, visit: Visit): void {
  for (const { module, mode, type, name, provider, instances } of objectsOf(document.resources)) {
    const resource = `${module ? `${module}.` : ''}${type}.${name}`;
    for (const instance of mode === 'data' ? [] : objectsOf(instances)) {
      const owner = {
        address: resource + keyOf(instance.index_key),
        type: String(type),
        state,
        createBeforeDestroy: instance.create_before_destroy === true,
        tainted: instance.status === 'tainted',
        deposed: instance.deposed !== undefined,
      };
      visit(
        owner,
        instance.attributes ? objectOf(instance.attributes) : unflatten(objectOf(instance.attributes_flat)),
        textOf(provider) ?? '',
      );
    }
  }
}

/** Terraform 0.12 leaves the module and the key out of a resource's own `address`. */
function visitShown(module: Values, state: StateInfo, visit: Visit): void {
  for (const { mode, type, name, index, provider_name, values, tainted, deposed_key } of objectsOf(module.resources)) {
    const address = `${module.address ? `${module.address}.` : ''}${type}.${name}${keyOf(index)}`;
    const owner = { address, type: String(type), state, tainted: tainted === true, deposed: deposed_key !== undefined };
    if (mode !== 'data') visit(owner, objectOf(values), textOf(provider_name) ?? '');
  }
  for (const child of objectsOf(module.child_modules)) visitShown(child, state, visit);
}

/** A state of version 3 or 4, or `terraform show -json` of one. */
export function parseState(bytes: Uint8Array, name: string, writtenAt?: number): State {
  const document = parseDocument(bytes, name, 'a state');
  if ('encryption_version' in document)
    throw new InputError(`${name} is encrypted by OpenTofu. Give the output of tofu show -json.`);
  const info: StateInfo = {
    name,
    writtenAt,
    lineage: textOf(document.lineage),
    serial: numberOf(document.serial),
    toolchain: { version: textOf(document.terraform_version) },
  };
  const declarations: Declaration[] = [];
  const dated = new Set<string>();
  const visit: Visit = (instance, values, provider) => {
    // Version 3 leaves unset attributes out, so their absence dates nothing.
    if (provider !== undefined && !dated.has(instance.type)) dateBy(info.toolchain, provider, instance.type, values);
    dated.add(instance.type);
    const declaration = toDeclaration(instance, values);
    if (declaration) declarations.push(declaration);
  };
  if ('format_version' in document) visitShown(objectOf(objectOf(document.values).root_module), info, visit);
  else if (document.version === 4 && Array.isArray(document.resources)) visitVersion4(document, info, visit);
  else if (document.version === 3 && Array.isArray(document.modules)) visitVersion3(document, info, visit);
  else throw new InputError(`${name} is not a state of version 3 or 4`);
  return { info, declarations };
}
