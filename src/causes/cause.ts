import { type Evidence, isParent, type Parent, type Subject } from '../evidence/evidence.ts';
import type { Role } from '../families/family.ts';
import { families } from '../families/index.ts';
import type { Call } from '../model/call.ts';
import type { Claim, Owner } from '../model/declaration.ts';
import type { Entry } from '../model/entry.ts';
import type { Confidence, Fact, Remedy, Resource, Severity } from '../model/finding.ts';
import type { Fix } from '../model/fix.ts';
import type { Plan } from '../model/plan.ts';
import { andMore } from '../model/words.ts';

/** One sighting of a cause. All those of one cause on one resource become one finding. */
export interface Problem {
  on: Subject | Resource;
  /** What the finding's id comes from, where that is not the resource's id. */
  identity?: string;
  severity: Severity;
  confidence: Confidence;
  summary: string;
  why: string;
  /** The calls that it explains. They join the evidence, and decide whether another cause gives way. */
  calls?: Call[];
  /** Calls that are only evidence, such as the one that made a rule. */
  background?: Call[];
  facts?: Fact[];
  /** Alternatives, the best first. Each is completed and played before it is shown. */
  fixes: Fix[];
  doubts?: string[];
  /** The addresses on `calls` are added by themselves. */
  owners?: Owner[];
  entries?: Entry[];
  /** Other resources whose trouble follows from it. */
  explains?: string[];
  /** The same problem for fewer entries, once nearer causes have explained the rest. */
  narrowedTo?(entries: Entry[]): Problem[];
  remedy?: Remedy;
  /** It has been mended since. It makes no finding, and still explains its calls. */
  cleared?: boolean;
  /** Its mend makes no call and changes nothing that was read, so only new calls show that it still stands. */
  endsUnseen?: boolean;
  /** Until this time it may still clear by itself, so it is held back. */
  settlesAt?: number;
  /** Resources whose earlier calls would tell more. They are looked up, and the causes are asked again. */
  wantsHistoryOf?: string[];
}

/** Pure functions from evidence to problems: no I/O, and no clock. */
export interface Cause {
  name: string;
  /** Where it is one that every family shares. */
  role?: Role;
  /**
   * Causes that are nearer the root, by name or role. A problem is dropped when they explain all its calls. Where it has
   * no calls, it gives way entry by entry, or else by its resource.
   */
  givesWayTo?: string[] | 'any';
  /** It is the harm that a failure does, so it explains no failure, and is reported beside the cause of one. */
  isConsequence?: boolean;
  inCalls?(evidence: Evidence): Problem[];
  inPlan?(evidence: Evidence & { plan: Plan }): Problem[];
  inAudit?(evidence: Evidence): Problem[];
}

type OnParent = (parent: Parent, evidence: Evidence) => Problem[];

/** A cause that is written once, and takes its name from each family. */
export interface SharedCause extends Pick<Cause, 'givesWayTo' | 'isConsequence'> {
  role: Role;
  inCalls?: OnParent;
  inPlan?: OnParent;
  inAudit?: OnParent;
}

export function forEachFamily({ inCalls, inPlan, inAudit, ...shared }: SharedCause): Cause[] {
  return families.flatMap((family) => {
    const name = family.names[shared.role];
    const parents = ({ subjects }: Evidence): Parent[] =>
      subjects.filter(isParent).filter((one) => one.family === family);
    const asking = (ask?: OnParent): Cause['inCalls'] =>
      ask && ((evidence) => parents(evidence).flatMap((parent) => ask(parent, evidence)));
    return name ? { ...shared, name, inCalls: asking(inCalls), inPlan: asking(inPlan), inAudit: asking(inAudit) } : [];
  });
}

/** A problem that is about some entries and no call, so that it can give way entry by entry. */
export function onEntries(entries: Entry[], problemOf: (entries: Entry[]) => Problem): Problem[] {
  return entries.length > 0
    ? [{ ...problemOf(entries), entries, narrowedTo: (fewer) => onEntries(fewer, problemOf) }]
    : [];
}

/** The subject of a sentence about a call. */
export const requester = (call: Call): string => call.address ?? 'Terraform';

export function isLive({ family }: Parent, entries: Entry[]): Fact[] {
  const ids = entries.flatMap(({ id }) => (id?.startsWith('sgr-') ? id : []));
  return [
    { when: 'now', text: `${family.describe(entries, 6)} is live${ids.length > 0 ? ` as ${ids.join(', ')}` : ''}` },
  ];
}

export function declares({ family }: Parent, owner: Claim<Entry>, entries: Entry[] = owner.entries): Fact {
  return { when: 'state', text: `${owner.address} (${owner.state.name}) declares ${family.describe(entries, 6)}` };
}

export const unnamed = 'For the address, put the one that the error gives, with its module and key.';

export const noStateDoubt = 'No state that was read has this resource. Give its state to name the address and be sure.';
export const noAccountDoubt = 'The resource was not read. Give a snapshot, or access to the account, to be sure.';

/** The states that were read are never known to be all the states. */
export function unseenStateDoubt({ states, plan }: Evidence): string {
  const names = [...(plan ? [plan.state] : []), ...states.readable.slice(0, 3)].map(({ name }) => name);
  const read =
    names.length > 0
      ? `Only these were read: ${names.join(', ')}${andMore(states.readable.length - 3)}`
      : 'No state was read';
  return `${read}. Another stack may own it, so give every state that could.`;
}
