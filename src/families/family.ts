import type { Values } from '../input/values.ts';
import type { Action, Call, CallBase, CallOf, ResourceKind } from '../model/call.ts';
import type { Declaration, DeclarationOf, Owner } from '../model/declaration.ts';
import type { Entry } from '../model/entry.ts';
import type { Remedy, Severity } from '../model/finding.ts';
import type { Body, Fix, Hcl, Part } from '../model/fix.ts';
import type { Live, Needs } from '../model/live.ts';
import type { Change } from '../model/plan.ts';
import type { Source } from '../model/source.ts';
import type { Toolchain } from '../model/toolchain.ts';
/** The parts of a CloudTrail record that differ from one action to the next. */
export interface Exchange {
  eventName: string;
  resource: string;
  request: unknown;
  response: unknown;
}

export interface ActionReader<C extends Call> {
  /** Its names in CloudTrail. The EventBridge pattern follows from these. */
  events: string[];
  read(exchange: Exchange): Omit<C, keyof CallBase | 'action'>;
  /** Such as `revoke egress tcp 0 to 0.0.0.0/0`. */
  describe(call: C): string;
  /** What it names under its resource. Two calls with the same keys ask for the same thing. */
  keys?(call: C): string[];
  /** One apply never makes it some time after one of these with the same key. */
  neverAfter?: Action[];
  /** A healthy apply gets this error, and the provider goes on. */
  isNormal?(error: NonNullable<Call['error']>, call: C): boolean;
  /** How Terraform words its failure, where the error does not name the call. */
  phrase?: RegExp;
  /** An error with no code, with which the provider refuses to send the call. */
  refusal?: RegExp;
  /** It lacks something that its whole record would have. */
  isLacking?(call: C): boolean;
  /** The errors on which the provider tries again, and for how long: a little short, so that its last try falls outside. */
  retries?: { codes: RegExp; for: number };
}

/** In the order in which calls of one second are taken. */
export type Actions<A extends Action> = { [K in A]: ActionReader<CallOf<K>> };

type TypeReaders = {
  [K in Declaration['kind']]: {
    kind: K;
    /** Holds the id of what it declares or adds to. */
    idAttribute: string;
    /** For a claim, the other attributes that its entries are read from. */
    attributes?: string[];
    read(values: Values, resource: string): Omit<DeclarationOf<K>, keyof Owner | 'kind'> | undefined;
  };
};

/** How one kind of resource shows in CloudTrail, in Terraform and in the account. */
export interface Topic<L extends { id: string } = { id: string }> {
  kind: ResourceKind;
  /** Where a request names the resource, in order of preference, and how its id looks in other text. */
  namedBy: { fields: string[]; id: RegExp; isOnlyInRequest?: boolean };
  actions: Partial<Actions<Action>>;
  types: Record<string, TypeReaders[Declaration['kind']]>;
  liveIn(live: Live): L[] | undefined;
  /** Where a resource is listed only while it has entries: what it is without them. */
  unlisted?(id: string): L;
  /** What to read from EC2 for a resource that its calls leave in doubt, or that a plan has. */
  reads(resource: { id: string; calls: Call[]; failures: Call[]; changes: Change[] }): Needs;
}

/** Where new resources are to be declared. */
export interface Surroundings {
  toolchain: Toolchain;
  /** A resource of the module that they go in. Without one, it is the root module. */
  beside?: string;
  /** How that module refers to a resource with this id, where it has one. */
  referenceTo(id: string): string | undefined;
}

/** The causes that families share. */
export type Role =
  | 'outside-state'
  | 'declared-twice'
  | 'inline-vs-standalone'
  | 'missing'
  | 'address-shift'
  | 'other-writer'
  | 'normalised'
  | 'not-restored'
  | 'quota'
  | 'taken'
  | 'wiped';

/** What comes of writing an entry in another form than EC2 stores. */
export interface Rewrite {
  severity: Severity;
  effect: string;
  fix: string;
  /** Where the form that is meant is beyond doubt. */
  edits?: Part[];
}

/** How much of one quota some entries use. */
export interface Usage {
  /** The inline argument that they would stand in. */
  argument: string;
  /** Such as `ingress rules for ipv4`. */
  what: string;
  count: number;
}

export interface Quota<E extends Entry> {
  code: string;
  usageOf(entries: E[], prefixLists?: Live['prefixLists']): Usage[];
  /** Absent where no number can be counted on. */
  limit?: { of(ruleQuota: number): number; doubt(limit: number): string };
  words: { why: string; fix: string };
  facts?(entries: E[], live: Live): string[];
}

/** The resource that takes over a VPC's default parent, and empties it first. */
interface Adoption<L> {
  type: string;
  isDefault(live: L): boolean;
  isUsed(live: L): boolean;
  importId(live: L): string | undefined;
}

/** How EC2 refuses an add that runs into an entry. */
export interface Refusal<E extends Entry> {
  code: string;
  /** Whether a message names this entry. Absent where the error tells only that its slot was taken. */
  isNamedIn?(message: string, entry: E): boolean;
}

/** What is particular to a family whose entries fill slots. EC2 takes an add of the very entry that a slot holds. */
export interface Slots<E extends Entry, L> {
  /** A new value takes one call. Otherwise the old entry is removed first. */
  replacesInPlace: boolean;
  /** A standalone resource of a current provider looks first, and refuses the very same too. */
  looksFirst: boolean;
  parentWith(id: string, entries: E[], live?: L): L;
  /** The slot that one of Terraform's errors names. */
  namedIn?(text: string): E | undefined;
  /** Such as `0.0.0.0/0 goes to igw-1, and would go to nat-1`. */
  clash(occupant: E, wanted: E): string;
  /** The error with which the provider refuses to change a claim in place. */
  refusalOf?(had: E[], wants: E[], toolchain?: Toolchain): string | undefined;
  /** The argument of a standalone resource that holds an entry's value. */
  valueArgument?(entry: E): string;
  /** How a resource comes to ask for the same in a slot that is free, and the entry that it then has. */
  elsewhere?(
    address: string,
    wanted: E,
    occupant: E,
    heldIn: (slot: E) => E | undefined,
  ): { fix: Fix; entry: E } | undefined;
  /** An entry as an inline block. `codeFor` gives the code for an id. */
  blockOf?(entry: E, codeFor: (id: string) => Hcl): Body;
  adoption?: Adoption<L>;
}

/** A topic whose resources are parents of entries: all that the shared causes need to know of them. */
export interface Family<E extends Entry = Entry, C extends Call = Call, L extends { id: string } = { id: string }>
  extends Topic<L> {
  /** The public name of each shared cause. Without one, it is not raised. */
  names: Partial<Record<Role, string>>;
  /** The declarations that claim entries by themselves, and those of the parent. */
  declaredBy: { claim: Declaration['kind']; holder?: Declaration['kind'] };
  /** Where its holder lists another family's entries too. */
  isOwn?(entry: Entry): boolean;
  slots?: Slots<E, L>;
  quota?: Quota<E>;
  writes: { add: C['action']; remove: C['action']; modify?: Action };
  onDuplicate: Refusal<E> | 'succeeds';
  entriesIn(live: L): E[];
  /** What a call asks to have or to remove. `seen` completes a call that gives only ids. */
  requestOf(call: Call, seen?: (id: string) => E | undefined): E[];
  /** What a call really added or removed. */
  effectOf(call: C): E[];
  /** What a removal asked for and did not find. */
  missedBy?(call: C): E[];
  /** AWS puts it in every new parent. */
  isStock?(entry: E): boolean;
  /** It is neither undeclared when live, nor missing when declared. */
  isExempt?(entry: E): boolean;
  /** What keeps it, other than Terraform, where it bears that one's marks. */
  managerOf?(entry: E, live: L): string | undefined;
  /** Only a parent's own resource can have made this call. */
  isSentInline?(call: C): boolean;
  /** A removal and a request that are alike in this way are two halves of one edit. */
  isEditOf?(removed: E, wanted: E, removal: C): boolean;
  /** For an entry that is `written` otherwise. `by` is what has written it. */
  rewriteOf?(entry: E, by: { owner?: Owner; call?: Call }): Rewrite | undefined;
  /** It is worse than others to have undeclared. */
  isWide?(entry: E): boolean;
  /** The parent's arguments that list entries inline, and the one that would hold an entry. */
  inlineArguments: string[];
  argumentOf(entry: E): string;
  traits: {
    whenMissing: Severity;
    /** Modules often put `ignore_changes` on the inline argument, which neither a plan nor a state shows. */
    isOftenIgnored: boolean;
    /** The provider removes exactly what it means to, so one removal of a declared entry proves a rival. */
    removesExactly: boolean;
  };
  describe(entries: E[], most?: number): string;
  words: {
    entry: string;
    parent: string;
    /** They end in e. */
    add: string;
    remove: string;
    /** What it means that these are gone, where that is not a cut. */
    loss?(entries: E[]): string | undefined;
    /** What makes two entries the same to EC2. */
    sameness: string;
    /** Where one with no known maker comes from, if that differs from the usual ways. */
    origin?(entries: E[]): string | undefined;
    /** Why the parent's own resource removes what it does not list. */
    inline(argument: string, holder?: Owner): string;
  };
  /** The same entry, where a plan has an address in place of an id that is known after all. */
  rehomed(entry: E, idOf: (address: string) => string): E;
  fixes: {
    /** What a plan does with a resource of this type whose entries go from `had` to `wants`. */
    actionOf(type: string, had: E[], wants: E[]): Change['action'];
    /** Whatever `wanted` is for goes on when `removed` goes, given that `others` stay. */
    isSpared(wanted: E, removed: E, others: E[]): boolean;
    importing(address: string, entries: E[], live: E[]): Part[];
    /** How entries are made live, and removed, outside Terraform. */
    open(entries: E[]): Part[];
    close(entries: E[]): Part[];
    /** How a resource with several entries comes to have an instance for each, by its key. */
    split?(address: string, entries: E[], source?: Source): { fix: Fix; instances: Map<string, E> } | undefined;
    /** How a resource with several entries loses one. */
    dropping?(address: string, entry: E): Part;
    /** The types that a resource which asks for these may have, the likeliest first. */
    typesFor(entries: E[], toolchain: Toolchain): string[];
    /** A resource for each entry. */
    declare(entries: E[], at: Surroundings): Part[];
    /** How the parent's own resource comes to leave standalone entries alone. `own` are those that it lists. */
    oneStyle(argument: string, holder: Owner | undefined, own: E[], at: Surroundings): Fix;
  };
  /** What a repair could do about the entries that a call ran into or removed. */
  remedyFor(role: Role, call: Call, entries: E[], requested: E[]): Remedy | undefined;
}

/** The counts that `wanted` would take past a quota. A parent that is past it already has had its quota raised. */
export function pastQuota<U extends { count: number }>(wanted: U[], live: U[], limit = Number.POSITIVE_INFINITY): U[] {
  return live.some(({ count }) => count > limit) ? [] : wanted.filter(({ count }) => count > limit);
}
