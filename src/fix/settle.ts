import { range, uniq, uniqBy } from 'es-toolkit';
import { isInstalled } from '../evidence/ownership.ts';
import { blockOf, renamed, splitAddress, withoutKey } from '../model/address.ts';
import { entriesWithout, keyList, sharedEntries } from '../model/entry.ts';
import { ask, createFirst, type Fix, fix, inTurn } from '../model/fix.ts';
import { keyOf } from '../model/hcl.ts';
import { prove } from './prove.ts';
import { actionOf, type Edited, edited } from './replan.ts';
import { instancesOfBlock, type Stack } from './stack.ts';
import { freeName, takeOver, toBeRenamed } from './take-over.ts';

/** An order of a counted list that leaves each item which stays at the index that it has in the state. */
function reordering(next: Edited): Fix | undefined {
  const changing = next.knot.filter((slot) => actionOf(slot, next) !== 'no-op');
  const [list, another] = uniq(changing.map(({ address }) => withoutKey(address)));
  const at = (index: number) => next.slots.get(`${list}[${index}]`);
  if (!list || another) return undefined;
  let length = 0;
  while (at(length)?.wants) length++;
  const indexes = new Map(range(length).map((index) => [keyList(at(index)?.wants ?? []), index]));
  const kept = range(length).map((index) => indexes.get(keyList(at(index)?.had ?? [])));
  const rest = range(length).filter((index) => !kept.includes(index));
  const order = kept.map((index) => index ?? rest.shift() ?? 0);
  if (order.every((from, to) => from === to) || uniq(order).length < length) return undefined;
  return fix(
    `Put the items of the list behind ${list} in an order that shifts nothing, with new ones last. Counted from 1 as they stand now, that is ${order.map((index) => index + 1).join(', ')}.`,
    { op: 'reorder', address: `${list}[0]`, order },
  );
}

/** A resource that wants some entries that are live and some that are not can neither create nor import them. */
function splitting(next: Edited, mayRename: (address: string) => boolean): Fix | undefined {
  const { fixes } = next.parent.family;
  const isAlone = (address: string): boolean =>
    !address.includes('[') && instancesOfBlock(next, address).every((one) => one.address === address);
  const splits = next.knot.flatMap(({ address, wants = [], inline }) => {
    const isPartial = sharedEntries(wants, next.live).length > 0 && entriesWithout(wants, next.live).length > 0;
    const split = isPartial && !inline && isAlone(address) && fixes.split?.(address, wants, next.state.source);
    if (!split) return [];
    const name = freeName(next, address);
    const asks = [...split.instances].map(([key, entry]) => ask(renamed(address, name) + keyOf(key), [entry]));
    const title = `Rename it from ${splitAddress(address).resource} to ${name}.`;
    return [split.fix, fix(title, ask(address, []), { op: 'rename', address, name }, asks)];
  });
  const all = splits.length > 0 ? inTurn(...splits) : undefined;
  return all?.steps.every((step) => step.op !== 'rename' || mayRename(step.address)) ? all : undefined;
}

/** The replacements that still go wrong. A destroy that comes last cuts nothing, and is sent with its own values. */
function flawedReplacements(stack: Stack, { steps }: Fix): string[] {
  const { next, flaws } = prove(stack, steps);
  const flawed = new Set(flaws.map(({ address }) => address));
  return next.knot.flatMap((slot) =>
    flawed.has(slot.address) && actionOf(slot, next) === 'replace' ? slot.address : [],
  );
}

function creatingFirst(stack: Stack, start: Fix): Fix {
  const addresses = uniqBy(flawedReplacements(stack, start), blockOf);
  const { entry, remove } = stack.parent.family.words;
  return inTurn(
    start,
    ...addresses.map((address) =>
      fix(
        `In ${withoutKey(address)}, add the new ${entry} before the old one is ${remove}d. Take this out again after the apply, since what the resource depends on inherits it.`,
        createFirst(address),
      ),
    ),
  );
}

/** A rename takes a `moved` block for each instance under any other parent too. */
const mostMovedElsewhere = 50;

/** The ways to complete a fix, each to be proved. Those that fit in a pull request come first. Only the user's own code is renamed. */
export function completions(stack: Stack, start: Fix): (() => Fix | undefined)[] {
  const mayRename = (address: string): boolean =>
    start.blanks.length === 0 &&
    isInstalled(stack.evidence, address) === false &&
    instancesOfBlock(stack, address).length <= stack.slots.size + mostMovedElsewhere;
  const after = ({ steps }: Fix): Edited => edited(stack, steps);
  // A rename moves every instance of a block, so one that cannot be offered is not worked out.
  function byBlocks(first: Fix): Fix | undefined {
    const next = after(first);
    return toBeRenamed(next).every(mayRename) ? creatingFirst(stack, inTurn(first, takeOver(next, false))) : undefined;
  }
  const then = (more: Fix | undefined, complete: (fix: Fix) => Fix | undefined): Fix | undefined =>
    more && complete(inTurn(start, more));
  function byCommands(): Fix {
    const plain = inTurn(start, takeOver(after(start), true));
    const flawed = flawedReplacements(stack, plain);
    return flawed.length > 0 ? inTurn(start, takeOver(after(start), true, flawed)) : plain;
  }
  return [
    () => start,
    () => then(reordering(after(start)), byBlocks),
    () => then(splitting(after(start), mayRename), byBlocks),
    () => byBlocks(start),
    byCommands,
  ];
}
