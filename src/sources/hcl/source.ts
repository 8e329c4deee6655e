import { once } from 'es-toolkit';
import { moduleSteps, splitAddress } from '../../model/address.ts';
import type { Entry } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { InlineBlock, Listing, Place, Position, Source, Wish } from '../../model/source.ts';
import { importsInto, splicesFor } from './edits.ts';
import { childrenOf } from './expression.ts';
import { anyKey, argumentOf, type Context, instancesIn, type World } from './instances.ts';
import { type Module, readTree, type Tree } from './modules.ts';
import { type Block, nestedIn } from './syntax.ts';
import { unknown } from './values.ts';
import { inlineBlocksOf, wishesIn } from './wishes.ts';

/** The source that `--terraform-dir` names, before it is laid beside a plan or a state. */
export interface Code extends Pick<Tree, 'folder' | 'notChecked'>, Pick<Source, 'has'> {
  /** The start of the root module's first file. */
  top?: Position;
  /** Whether an `import` block of the root module has this target. */
  imports(address: string): boolean;
  beside(world: World): Evaluated;
}

/** For the readers of plans, which fill in what a plan leaves unknown. */
export interface Evaluated extends Source {
  /** Null where it is not set, and unknown where the source does not have the instance. */
  argumentAt(address: string, argument: string): unknown;
  /** An argument of one of the root module's AWS providers, such as `aws.eu`. */
  providerValue(provider: string, argument: string): unknown;
}

const positionOf = ({ file, line }: Block): Place => ({ file, line });

/** The block of an address, and the last call on the way to it that is the user's own and leaves their code. */
function find(root: Module, address: string): { block?: Block; call?: Block; isKnown: boolean } {
  let [module, call]: [Module, Block?] = [root];
  for (const { name } of moduleSteps(address)) {
    const [block, child] = [module.blocks.get(`module.${name}`), module.children.get(name)];
    if (!child || child.isInstalled) call ??= block;
    if (!child) return { call, isKnown: !block && module.isWhole };
    module = child;
  }
  const block = module.blocks.get(splitAddress(address).resource);
  return { block, call, isKnown: block !== undefined || module.isWhole };
}

function hasBlock(root: Module, address: string): boolean | undefined {
  const { block, isKnown } = find(root, address);
  return isKnown ? block !== undefined : undefined;
}

/** The bare words of a `lifecycle` setting, which may be one or a list. Old code has them in quotes. */
function lifecycleOf(block: Block | undefined, setting: string): string[] {
  const lifecycles = block ? nestedIn(block, 'lifecycle') : [];
  const [node] = lifecycles.flatMap(({ body }) => body().attributes.get(setting)?.node ?? []);
  const items = node ? [node, ...childrenOf(node.descendantsOfType('tuple')[0], 'expression')] : [];
  return items.map(({ text }) => text.replaceAll('"', ''));
}

function beside(tree: Tree, world: World): Evaluated {
  const { root, folder } = tree;
  const instances = instancesIn(root, world);
  const wishes = once(() => wishesIn(instances.root()));
  const byParent = once(() => indexBy(wishes() ?? [], ({ kind, parent = '' }) => [`${kind} ${parent}`]));
  const byAddress = once(() => indexBy(wishes() ?? [], ({ address }) => [address]));

  function argumentAt(address: string, argument: string): unknown {
    const found = instances.at(address);
    return found ? argumentOf(found.block, argument, found.scope) : unknown;
  }

  function listingOf(address: string, argument: string): Listing | undefined {
    const { block } = find(root, address);
    // The awscc provider has other names for them.
    if (!block?.labels[0]?.startsWith('aws_')) return undefined;
    if ([argument, 'all', '*'].some((name) => lifecycleOf(block, 'ignore_changes').includes(name))) return 'ignored';
    // A plain block makes a list whatever it holds, so its values are not worked out.
    if (block.body().blocks.some(({ type }) => type === argument) && instances.at(address)) return 'inline';
    const value = argumentAt(address, argument);
    if (value !== null) return value !== unknown || isListLiteral(block, argument) ? 'inline' : undefined;
    return block.body().blocks.some(({ labels }) => labels[0] === argument) ? 'emptied' : 'absent';
  }

  function declares(address: string): boolean | undefined {
    const { block, isKnown } = find(root, address);
    if (!block) return isKnown ? false : undefined;
    let context: Context | undefined = instances.root();
    const { resource, key } = splitAddress(address);
    for (const step of [...moduleSteps(address), { name: '', key }]) {
      const keys = context?.instancesOf(step.name ? `module.${step.name}` : resource);
      if (!keys?.has(step.key)) return keys?.has(anyKey) === false ? false : undefined;
      context = step.name ? context?.child(step.name, step.key) : context;
    }
    return true;
  }

  return {
    folder,
    argumentAt,
    listingOf,
    has: (address) => hasBlock(root, address),
    declares,
    placeOf(address) {
      const { block, call } = find(root, address);
      const caller = tree.wrapper ?? (call && positionOf(call));
      return caller ? { ...caller, installed: block && positionOf(block) } : block && positionOf(block);
    },
    createsFirst: (address) => lifecycleOf(find(root, address).block, 'create_before_destroy').includes('true'),
    wishesOn: <E extends Entry>(parent: string, kind: string) =>
      wishes() && ([parent, ''].flatMap((id) => byParent().get(`${kind} ${id}`) ?? []) as Wish<E>[]),
    wishesAt: <E extends Entry>(address: string) => byAddress().get(address) as Wish<E>[] | undefined,
    expressionAt: (address, argument) => find(root, address).block?.body().attributes.get(argument)?.node.text,
    inlineBlocks<E extends Entry>(address: string, argument: string, parent: string) {
      const found = instances.at(address);
      return found && (inlineBlocksOf(found.block, found.scope, argument, parent) as InlineBlock<E>[] | undefined);
    },
    splicesFor: (edit) => splicesFor(edit, tree),
    providerValue(provider, argument) {
      const { scope } = instances.root();
      const block = root.providers.find(
        (one) => [one.labels[0], argumentOf(one, 'alias', scope) ?? []].flat().map(String).join('.') === provider,
      );
      return block ? argumentOf(block, argument, scope) : unknown;
    },
  };
}

/** Whatever its items turn out to be, a list is not null. */
function isListLiteral(block: Block, argument: string): boolean {
  return block.body().attributes.get(argument)?.node.text.startsWith('[') ?? false;
}

export async function readCode(folder: string, variableFiles: string[] = []): Promise<Code> {
  const tree = await readTree(folder, variableFiles);
  const [first] = tree.root.blocks.values();
  return {
    folder,
    notChecked: tree.notChecked,
    top: tree.wrapper ?? (first && { file: first.file, line: 1 }),
    has: (address) => hasBlock(tree.root, address),
    imports: (address) => importsInto(tree, address).some(({ to }) => to === address),
    beside: (world) => beside(tree, world),
  };
}
