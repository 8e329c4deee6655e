import { type Write, writesOf } from '../evidence/forecast/writes.ts';
import { typeOf } from '../model/address.ts';
import {
  distinctEntries,
  type Entry,
  entriesWithout,
  outsideSlotsOf,
  repeatedEntries,
  sharedEntries,
} from '../model/entry.ts';
import type { Step } from '../model/fix.ts';
import { actionOf, type Edited, edited, entriesOf } from './replan.ts';
import type { Slot, Stack } from './stack.ts';

/** A way in which a fix falls short, and the resource whose change does it. */
interface Flaw {
  address?: string;
  text: string;
}

export interface Proof {
  next: Edited;
  flaws: Flaw[];
  /** Live entries that the apply removes, and that nothing which was read declares. */
  undeclared: Entry[];
}

const isClaim = ({ inline }: Slot): boolean => !inline;
const hadBy = (slots: Slot[]): Entry[] => slots.flatMap(({ had = [] }) => had);
export const wantedIn = ({ slots, others }: Stack): Entry[] => [
  ...[...slots.values()].flatMap(({ wants = [] }) => wants),
  ...others,
];

function play(slot: Slot, present: Entry[], stack: Stack): ReturnType<typeof writesOf> {
  const { parent, state, evidence, live } = stack;
  const { family, id } = parent;
  const { address, inline, wants, createsFirst = false } = slot;
  const action = actionOf(slot, stack);
  const kind = (inline && family.declaredBy.holder) || family.declaredBy.claim;
  const side = (entries?: Entry[]) =>
    entries && { kind, address, type: typeOf(address), state, resource: id, inline, entries };
  const had = inline ? live.filter((entry) => inline.includes(family.argumentOf(entry))) : slot.had;
  const facts = { changed: [], unknown: [], forcedBy: [], references: {}, importing: false };
  const change = {
    kind,
    address,
    action,
    createFirst: action === 'replace' && createsFirst,
    before: side(had),
    after: side(wants),
  };
  return writesOf(family, id, { ...change, ...facts }, present, {
    ruleQuota: evidence.ruleQuota,
    prefixLists: evidence.live.prefixLists,
  });
}

/** The wanted entries that lose traffic at some write, when nothing but `staying` is sure to be live beside its own. */
function cutBy(writes: Write[], staying: Entry[], wanted: Entry[], { parent: { family } }: Stack): Entry[] {
  const sure = [...staying];
  return writes.flatMap(({ adds, removes }) => {
    sure.push(...adds);
    const left = entriesWithout(sure, removes);
    return wanted.filter((entry) => removes.some((removed) => !family.fixes.isSpared(entry, removed, left)));
  });
}

/**
 * Terraform orders the calls of one resource, and no others. So each resource is played against the worst order for
 * it: its adds come after all other adds and before any other removal, and its removals the other way round.
 */
function applied(next: Edited): { flaws: Flaw[]; end: Entry[]; removed: Entry[] } {
  const { describe, words } = next.parent.family;
  const { live, closed } = next;
  const changing = [...next.slots.values()].filter((slot) => actionOf(slot, next) !== 'no-op');
  const knot = new Set(next.knot);
  const played = changing
    .filter((slot) => knot.has(slot))
    .map((slot) => {
      const added = changing.flatMap((other) => (other === slot ? [] : (other.wants ?? [])));
      return { slot, ...play(slot, distinctEntries([...live, ...added]), next) };
    });
  const writes = played.flatMap((one) => one.writes);
  const removed = sharedEntries(
    live,
    writes.flatMap(({ removes }) => removes),
  );
  const staying = entriesWithout(live, [...removed, ...hadBy(changing.filter((slot) => !knot.has(slot)))]);
  const end = [...entriesWithout(live, removed), ...writes.flatMap(({ adds }) => adds)];
  const wanted = wantedIn(next);
  const cutting = (cut: Entry[], address?: string): Flaw[] =>
    cut.length > 0 ? [{ address, text: `it can cut ${describe(distinctEntries(cut), 3)}` }] : [];
  const flaws = played.flatMap(({ slot: { address }, writes, error }) => {
    const real = writes.map(({ adds, removes }) => ({ adds, removes: sharedEntries(removes, live) }));
    const failure = error
      ? [{ address, text: `${address} can fail to add or ${words.remove} a ${words.entry} (${error})` }]
      : [];
    return [...failure, ...cutting(cutBy(real, staying, wanted, next), address)];
  });
  flaws.push(...cutting(cutBy([{ adds: [], removes: closed }], end, sharedEntries(wanted, end), next)));
  return { flaws, end: entriesWithout(end, closed), removed };
}

/** Plays a fix's steps, the apply that follows in every order that Terraform may take, and the plan after that. */
export function prove(stack: Stack, steps: Step[]): Proof {
  const { family } = stack.parent;
  const next = edited(stack, steps);
  const { knot } = next;
  const { flaws, end, removed } = applied(next);
  const [wanted, wantedBefore] = [wantedIn(next), wantedIn(stack)];
  const asked = knot.flatMap(({ wants = [] }) => wants).filter((entry) => !family.isExempt?.(entry));
  const former = knot.flatMap(({ address }) => stack.slots.get(address) ?? []);
  const owned = [...next.slots.values()].flatMap(({ wants = [] }) => distinctEntries(wants));
  const fought = knot.flatMap(({ inline, wants = [] }) =>
    inline ? entriesWithout(wanted, wants).filter((entry) => inline.includes(family.argumentOf(entry))) : [],
  );
  const unclosed = former.filter(isClaim).flatMap(({ address, had = [] }) => {
    const left = entriesWithout(sharedEntries(had, end), [...wanted, ...wantedBefore]);
    return left.length > 0 ? { address, text: `nothing would close ${family.describe(left, 3)}` } : [];
  });
  // A failed request shows better than a state what its resource asks for.
  const restated = new Set(
    steps.flatMap((step) => (step.op === 'ask' && (step.met || step.isMoved) ? step.address : [])),
  );
  const moved = steps.flatMap((step) => (step.op === 'ask' && step.isMoved && step.entries) || []);
  const known = [...stack.live, ...wantedBefore, ...moved];
  const lacks: [Entry[], string][] = [
    [sharedEntries(repeatedEntries([...owned, ...distinctEntries(next.others)]), asked), 'two resources would own'],
    [fought, `the next plan would ${family.words.remove}`],
    [entriesWithout(asked, end), 'the next plan would still add'],
    // A create sends what it lists, even under ignore_changes.
    [
      outsideSlotsOf(
        former.flatMap(({ address, had, wants = [] }) => (had && !restated.has(address) ? wants : [])),
        [...end, ...wanted],
      ),
      'nothing would add',
    ],
    // Without a plan, what the configuration asks for is known only from the fix itself.
    [stack.evidence.plan ? entriesWithout(end, known) : [], 'it would open'],
  ];
  return {
    next,
    flaws: [
      ...next.refusals.map((text) => ({ text })),
      ...flaws,
      ...unclosed,
      ...lacks.flatMap(([entries, text]) =>
        entries.length > 0 ? { text: `${text} ${family.describe(entries, 3)}` } : [],
      ),
    ],
    undeclared: outsideSlotsOf(removed, [...wanted, ...[...stack.slots.values()].flatMap(entriesOf)]),
  };
}
