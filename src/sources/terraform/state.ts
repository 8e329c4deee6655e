import { uniqBy } from 'es-toolkit';
import { decodeText, parseJsonText, splitList } from '../../input/json.ts';
import { numberOf, objectOf, objectsOf, textOf, textsOf, unflatten, type Values } from '../../input/values.ts';
import type { Scope } from '../../model/call.ts';
import { describeScope } from '../../model/coverage.ts';
import type { Declaration, StateInfo } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import { keyOf } from '../../model/hcl.ts';
import { has } from '../../model/toolchain.ts';
import { leastLargeBytes } from './backends/backend.ts';
import { dateBy, type Instance, scopeOfArn, toDeclaration } from './declarations.ts';
import { parseDocument } from './document.ts';
import { marksOf, withoutMarked } from './sensitive.ts';
import type { Valued } from './world.ts';

export interface State {
  info: StateInfo;
  declarations: Declaration[];
  /** Every resource and data source, kept only where there is a source to evaluate with them. */
  resources: Valued[];
}

/** A data source's type starts with `data.`. */
type Visit = (instance: Instance, values: Values, provider?: string, sensitive?: unknown) => void;

const typeOf = (mode: unknown, type: unknown): string => `${mode === 'data' ? 'data.' : ''}${type}`;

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

function visitVersion4(resources: unknown, state: StateInfo, visit: Visit): void {
  for (const { module, mode, type, name, provider, instances } of objectsOf(resources)) {
    const resource = `${module ? `${module}.` : ''}${typeOf(mode, type)}.${name}`;
    for (const instance of objectsOf(instances)) {
      const owner = {
        address: resource + keyOf(instance.index_key),
        type: typeOf(mode, type),
        state,
        createBeforeDestroy: instance.create_before_destroy === true,
        tainted: instance.status === 'tainted',
        deposed: instance.deposed !== undefined,
      };
      visit(
        owner,
        instance.attributes ? objectOf(instance.attributes) : unflatten(objectOf(instance.attributes_flat)),
        textOf(provider) ?? '',
        marksOf(instance.sensitive_attributes),
      );
    }
  }
}

/** Terraform 0.12 leaves the module and the key out of a resource's own `address`. */
function visitShown(module: Values, state: StateInfo, visit: Visit): void {
  for (const { name, index, provider_name, values, tainted, deposed_key, ...more } of objectsOf(module.resources)) {
    const type = typeOf(more.mode, more.type);
    const address = `${module.address ? `${module.address}.` : ''}${type}.${name}${keyOf(index)}`;
    const owner = { address, type, state, tainted: tainted === true, deposed: deposed_key !== undefined };
    visit(owner, objectOf(values), textOf(provider_name) ?? '', more.sensitive_values);
  }
  for (const child of objectsOf(module.child_modules)) visitShown(child, state, visit);
}

/** Parsed whole, a large state would take five times its size in memory. */
function inParts(bytes: Uint8Array, name: string): { document: Values; batches: (() => unknown)[] } {
  const parts = bytes.length < leastLargeBytes ? undefined : splitList(bytes, 'resources');
  const document = parseDocument(parts?.rest ?? bytes, name, 'a state');
  const parse = (batch: Uint8Array) => () => parseJsonText(`[${decodeText(batch)}]`, `${name} has a part that`);
  return { document, batches: parts?.batches.map(parse) ?? [() => document.resources] };
}

export interface Keeping {
  /** Every resource too, for a source to be evaluated with. */
  keepsAll?: boolean;
  /** Is shown each declaration, and says whether it is wanted. */
  keeps?(declaration: Declaration): boolean;
}

/** A state of version 3 or 4, or `terraform show -json` of one. */
export function parseState(
  bytes: Uint8Array,
  name: string,
  writtenAt?: number,
  { keepsAll, keeps }: Keeping = {},
): State {
  const { document, batches } = inParts(bytes, name);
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
  const resources: Valued[] = [];
  const scopes = new Map<string, Scope & { provider?: string }>();
  const visit: Visit = (instance, values, provider, sensitive) => {
    if (keepsAll && !instance.deposed)
      resources.push({ address: instance.address, values: withoutMarked(values, sensitive) });
    if (instance.type.startsWith('data.')) return;
    // Version 3 leaves unset attributes out, so their absence dates nothing.
    if (provider !== undefined && !dated.has(instance.type)) dateBy(info.toolchain, provider, instance.type, values);
    dated.add(instance.type);
    const declaration = toDeclaration(instance, values, sensitive);
    if (!declaration) return;
    if (keeps?.(declaration) ?? true) declarations.push(declaration);
    const scope = declaration.kind !== 'workload' && declaration.kind !== 'rules' && scopeOfArn(values.arn);
    if (scope) scopes.set(`${describeScope(scope)} ${provider}`, { ...scope, provider });
  };
  if ('format_version' in document) visitShown(objectOf(objectOf(document.values).root_module), info, visit);
  else if (document.version === 4 && Array.isArray(document.resources))
    for (const batch of batches) visitVersion4(batch(), info, visit);
  else if (document.version === 3 && Array.isArray(document.modules)) visitVersion3(document, info, visit);
  else throw new InputError(`${name} is not a state of version 3 or 4`);
  const placed = [...scopes.values()];
  info.scopes = uniqBy(placed, describeScope).map(({ account, region }) => ({ account, region }));
  // One provider has resources in two regions only by their own `region` arguments.
  if (uniqBy(placed, ({ provider }) => provider).length < placed.length && !has(info.toolchain, 'lacksRegionArgument'))
    info.toolchain.namesRegions = true;
  return { info, declarations, resources };
}
