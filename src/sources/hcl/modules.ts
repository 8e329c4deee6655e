import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { memoize, partition } from 'es-toolkit';
import { decodeText, parseJson } from '../../input/json.ts';
import { readBytes } from '../../input/read.ts';
import { objectOf, objectsOf } from '../../input/values.ts';
import type { Unchecked } from '../../model/coverage.ts';
import { InputError } from '../../model/errors.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Position } from '../../model/source.ts';
import { dataFolder } from '../terraform/folder.ts';
import { type Attribute, type Block, kindOf, parseHcl } from './syntax.ts';
import { unitIn } from './terragrunt.ts';
import { unknown } from './values.ts';

interface Folder {
  /** By their names within the module: `TYPE.NAME`, `data.TYPE.NAME`, `module.NAME`, `variable.NAME` and so on. */
  blocks: Map<string, Block>;
  locals: Map<string, Attribute>;
  providers: Block[];
  /** Every block as it is written, with those that have no name. */
  written: Block[];
  /** Every file was read, so a block that is not here does not exist. */
  isWhole: boolean;
}

export interface Module extends Folder {
  /** By the name of the call. One that could not be read is absent. */
  children: Map<string, Module>;
  /** It comes from a registry, Git or the like, or lies within one that does. */
  isInstalled: boolean;
}

/** A root module, and all that it calls. */
export interface Tree {
  folder: string;
  root: Module;
  /** Where files set the root module's variables. They are edited, and never evaluated: a plan has their values. */
  assigned: Map<string, Attribute>;
  /** The `terragrunt.hcl` that names the root module, which is then a copy in Terragrunt's cache. */
  wrapper?: Position;
  notChecked: Unchecked[];
}

const nameOf = ({ type, labels }: Block): string => (type === 'resource' ? labels : [type, ...labels]).join('.');

/** An override file replaces arguments, and whole kinds of nested block. Only `lifecycle` is merged. */
function overridden(base: Block | undefined, override: Block): Block {
  if (!base) return override;
  const [old, added] = [base.body(), override.body()];
  const replaced = new Set(added.blocks.map(kindOf).filter((kind) => kind !== 'lifecycle'));
  const body = {
    attributes: new Map([...old.attributes, ...added.attributes]),
    blocks: [...added.blocks, ...old.blocks.filter((block) => !replaced.has(kindOf(block)))],
  };
  return { ...base, body: () => body };
}

const parseFile = async (file: string) => parseHcl(decodeText(await readBytes(file)), file);

async function readFolder(folder: string, notChecked: Unchecked[]): Promise<Folder | undefined> {
  const all = (await readdir(folder).catch(() => [])).filter((name) => /^[^.].*\.(tf|tofu)(\.json)?$/.test(name));
  const names = all.filter((name) => !name.endsWith('.tf') || !all.includes(name.replace(/tf$/, 'tofu'))).sort();
  const faults = notChecked.length;
  const blocks: Block[] = [];
  for (const name of partition(names, (name) => !/(^|_)override\./.test(name)).flat()) {
    const file = join(folder, name);
    try {
      if (name.endsWith('.json')) notChecked.push({ what: file, reason: "Terraform's JSON syntax is not read." });
      else blocks.push(...(await parseFile(file)).blocks);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notChecked.push({ what: file, reason: error.message.replace(`${file} `, 'it '), fails: true });
    }
  }
  const ofType = (wanted: string): Block[] => blocks.filter(({ type }) => type === wanted);
  const named = [...indexBy(blocks, (block) => (block.labels.length > 0 ? [nameOf(block)] : []))];
  return names.length === 0
    ? undefined
    : {
        blocks: new Map(named.map(([name, same]) => [name, same.reduce(overridden)])),
        locals: new Map(ofType('locals').flatMap((block) => [...block.body().attributes])),
        providers: ofType('provider'),
        written: blocks,
        isWhole: notChecked.length === faults,
      };
}

const pathIn = (folder: string, path: string): string => (isAbsolute(path) ? path : join(folder, path));

/** Where `terraform init` has put each module, by the names of the calls that lead to it. */
async function installedIn(folder: string): Promise<Map<unknown, string>> {
  const file = join(dataFolder(folder), 'modules', 'modules.json');
  const manifest = existsSync(file) ? objectOf(parseJson(await readBytes(file), file)) : {};
  return new Map(objectsOf(manifest.Modules).map(({ Key, Dir }) => [Key, pathIn(folder, String(Dir))]));
}

/** In Terraform's order, so that the last one wins. One that cannot be read is only not edited. */
async function assignedIn(folder: string, given: string[]): Promise<Tree['assigned']> {
  const automatic = (await readdir(folder)).filter((name) => name.endsWith('.auto.tfvars')).sort();
  const files = ['terraform.tfvars', ...automatic, ...given].map((name) => pathIn(folder, name));
  const bodies = await Promise.all(files.map((file) => parseFile(file).catch(() => undefined)));
  return new Map(bodies.flatMap((body) => [...(body?.attributes ?? [])]));
}

export async function readTree(folder: string, variableFiles: string[]): Promise<Tree> {
  const notChecked: Unchecked[] = [];
  const unit = await unitIn(folder);
  const top = unit?.copy ?? folder;
  const installed = await installedIn(top);
  const read = memoize((path: string) => readFolder(path, notChecked));

  async function moduleAt(path: string, calls: string[], around: string[], isInstalled: boolean) {
    const own = around.includes(resolve(path)) ? undefined : await read(path);
    if (!own) return undefined;
    const module: Module = { ...own, children: new Map(), isInstalled };
    for (const { type, labels, body } of own.blocks.values()) {
      if (type !== 'module') continue;
      const [name = ''] = labels;
      const source = body().attributes.get('source');
      const local = /^"\.\.?[/\\"]/.test(source?.node.text ?? '') ? source?.value(() => unknown) : undefined;
      const isLocal = typeof local === 'string';
      const inner = [...calls, name];
      const at = isLocal ? join(path, local) : installed.get(inner.join('.'));
      const child = at && (await moduleAt(at, inner, [...around, resolve(path)], isInstalled || !isLocal));
      const reason = isLocal ? `${at} holds no module.` : 'It is not installed. Run terraform init in that folder.';
      if (child) module.children.set(name, child);
      else notChecked.push({ what: `the source of module.${inner.join('.module.')}`, reason });
    }
    return module;
  }

  const root = await moduleAt(join(top), [], [], unit?.copy !== undefined);
  if (!root) throw new InputError(`${folder} is not a folder with .tf files`);
  const assigned = new Map([...(unit?.inputs ?? []), ...(await assignedIn(folder, variableFiles))]);
  return { folder, root, assigned, wrapper: unit?.copy ? { file: unit.file, line: 1 } : undefined, notChecked };
}
