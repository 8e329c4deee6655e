import { uniq, uniqBy } from 'es-toolkit';
import { blockOf, renamed, splitAddress, typeOf } from '../model/address.ts';
import { type Entry, entriesWithout, inSlotsOf, sharedEntries, slotOf } from '../model/entry.ts';
import { type Fix, fix, inTurn, type StateEdit } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import { wantedIn } from './prove.ts';
import { actionOf, type Edited } from './replan.ts';
import { instancesOfBlock, type Slot, type Stack } from './stack.ts';

type Holding = Slot & { had: Entry[] };
type Asking = Slot & { wants: Entry[] };

/** Such as `https_2`, or `https_3` where that is taken. The old name stays whole, so no two resources get the same. */
export function freeName(stack: Stack, address: string): string {
  const [, old] = splitAddress(address).resource.split('.');
  for (let next = 2; ; next++) {
    const candidate = renamed(address, `${old}_${next}`);
    if (!stack.state.source?.has(candidate) && instancesOfBlock(stack, candidate).length === 0) return `${old}_${next}`;
  }
}

/** A block moves or forgets only what is no longer declared. So the resource takes a new name, and its instances follow. */
function renaming(stack: Stack, address: string, leaving: string[]): Fix & { name: string } {
  const name = freeName(stack, address);
  const planned = [...stack.slots.values()].filter((slot) => blockOf(slot.address) === blockOf(address));
  const following = uniq([
    ...planned.flatMap(({ address, had, wants }) => (had && wants ? address : [])),
    ...instancesOfBlock(stack, address).flatMap((one) =>
      one.isKept && !stack.slots.has(one.address) ? one.address : [],
    ),
  ]).filter((one) => !leaving.includes(one));
  const title = `Rename ${splitAddress(address).resource} to ${name}, here and wherever it is referred to, and leave its arguments as they are.`;
  const moves = following.map((one): StateEdit => ({ op: 'move', address: one, to: renamed(one, name) }));
  return { ...fix(title, { op: 'rename', address, name }, moves), name };
}

/** Which resource goes where, so that no wanted entry is removed and none is added twice. */
function assign(next: Edited, alsoNeedy: string[]) {
  const { family } = next.parent;
  // A resource that keeps its slot needs nothing of another's.
  const keepsSlot = ({ had = [], wants = [] }: Slot): boolean => !!family.slots && inSlotsOf(had, wants).length > 0;
  const changing = next.knot.filter((slot) => !slot.inline && actionOf(slot, next) !== 'no-op' && !keepsSlot(slot));
  const needy = changing.filter(
    (slot): slot is Asking => inSlotsOf(slot.wants ?? [], next.live).length > 0 || alsoNeedy.includes(slot.address),
  );
  const shapeOf = (address: string, entries: Entry[]): string => `${typeOf(address)} ${entries.map(slotOf)}`;
  const holding = changing.filter((slot): slot is Holding => !!slot.had && !slot.address.endsWith('(deposed)'));
  const alike = indexBy(holding, ({ address, had, isForced }) => (isForced ? [] : [shapeOf(address, had)]));
  const moves = needy.flatMap((to) => {
    const from = alike.get(shapeOf(to.address, to.wants))?.shift();
    return from ? { from, to } : [];
  });
  const [sources, targets] = [new Set<Slot>(moves.map(({ from }) => from)), new Set(moves.map(({ to }) => to))];
  const wanted = wantedIn(next);
  const forgotten = holding.filter((slot) => !sources.has(slot) && sharedEntries(slot.had, wanted).length > 0);
  const imported =
    family.onDuplicate === 'succeeds'
      ? []
      : needy.filter(
          (slot) => !targets.has(slot) && (!family.slots || sharedEntries(slot.wants, next.live).length > 0),
        );
  const parked = holding.filter(
    (slot) => !sources.has(slot) && !forgotten.includes(slot) && [...targets, ...imported].includes(slot as Asking),
  );
  const dropped = entriesWithout(
    forgotten.flatMap(({ had }) => had),
    wanted,
  );
  // A resource that is new anyway can take in the peers that are dropped, and its replacement then removes them.
  const [first] = forgotten.filter(({ had }) => sharedEntries(had, dropped).length === dropped.length);
  const host =
    dropped.length > 0 && first
      ? changing.find(({ address, had, wants = [] }) => {
          const isNew = !had && wants.length > 0 && sharedEntries(wants, next.live).length === 0;
          return isNew && typeOf(address) === typeOf(first.address) && !alsoNeedy.includes(address);
        })
      : undefined;
  return { moves, forgotten, imported, parked, dropped, host };
}

/** The resources that are still declared, and so need a new name before a block can move or forget them. */
export function toBeRenamed(next: Edited): string[] {
  const { moves, forgotten, parked } = assign(next, []);
  return [...moves.map(({ from }) => from), ...forgotten, ...parked].flatMap(({ address, wants }) =>
    wants ? address : [],
  );
}

/**
 * The moves, imports and the like with which each resource comes to hold the live entries that it asks for. Those in
 * `alsoNeedy` have theirs made live first.
 */
export function takeOver(next: Edited, byCommand: boolean, alsoNeedy: string[] = []): Fix {
  const { family } = next.parent;
  const { words, fixes, describe } = family;
  const { moves, forgotten, imported, parked, dropped, host } = assign(next, alsoNeedy);
  const leaving = [...moves.map(({ from }) => from), ...forgotten, ...parked];
  const declared = leaving.filter(({ wants }) => wants);
  const gone = leaving.map(({ address }) => address);
  const renames = new Map(
    uniqBy(byCommand ? [] : declared, ({ address }) => blockOf(address)).map(({ address }) => [
      blockOf(address),
      renaming(next, address, gone),
    ]),
  );
  const newAddress = ({ address }: Slot): string => {
    const name = renames.get(blockOf(address))?.name;
    return name ? renamed(address, name) : address;
  };
  const taken = new Set<Slot>([...moves.map(({ to }) => to), ...imported]);
  // Commands move one at a time, so what is in the way of a move is parked first. What stays parked is destroyed.
  const inTheWay = byCommand ? declared.filter((slot) => !forgotten.includes(slot) && taken.has(slot)) : [];
  const parking = new Map(inTheWay.map(({ address }, index) => [address, `${typeOf(address)}.parked_${index}`]));
  const moving = [
    ...parking,
    ...moves.map(({ from, to }) => [parking.get(from.address) ?? from.address, newAddress(to)]),
  ];
  const declaredBlocks = new Set(
    [...next.slots.values()].flatMap((slot) => (slot.wants ? blockOf(newAddress(slot)) : [])),
  );
  const missing = entriesWithout(
    imported.flatMap(({ wants }) => wants),
    next.live,
  );
  const importing = (slot: Slot, entries: Entry[]) => fixes.importing(newAddress(slot), entries, next.live);
  const closing = host ? [] : dropped;
  return inTurn(
    missing.length > 0 &&
      fix(
        `Add ${describe(missing, 3)} now, since an import needs all that a resource declares to be live.`,
        fixes.open(missing),
      ),
    ...renames.values(),
    forgotten.length > 0 &&
      fix(
        `Have Terraform forget ${forgotten.map(({ address }) => address).join(', ')}, and leave what it declared live.`,
        forgotten.map(({ address }) => ({
          op: 'forget' as const,
          address,
          byCommand,
          blockStays: declaredBlocks.has(blockOf(address)),
        })),
      ),
    moving.length > 0 &&
      fix(
        moves.length > 0
          ? `Tell Terraform that the ${words.entry} has moved, so that nothing is ${words.remove}d.`
          : `Move the old ${words.entry} aside in the state, where the apply destroys it.`,
        moving.map(([address = '', to = '']) => ({ op: 'move' as const, address, to, byCommand })),
      ),
    imported.length > 0 &&
      fix(
        `Import what is live into ${imported.length > 1 ? 'the resources that declare it' : imported.map(newAddress)}.`,
        ...imported.map((slot) => importing(slot, slot.wants)),
      ),
    host &&
      fix(
        `Import ${describe(dropped, 3)} into ${newAddress(host)}, whose replacement then ${words.remove}s it.`,
        importing(host, dropped),
      ),
    closing.length > 0 &&
      fix(
        `After the apply, ${words.remove} ${describe(closing, 3)}, which nothing declares any more.`,
        fixes.close(sharedEntries(next.live, closing)),
      ),
  );
}
