import { difference, uniqBy } from 'es-toolkit';
import { type Evidence, isParent, type Subject } from '../evidence/evidence.ts';
import { isMadeByPerson } from '../evidence/history.ts';
import { isInstalled, toolchainOf } from '../evidence/ownership.ts';
import { splitAddress } from '../model/address.ts';
import { entriesHeldBy } from '../model/declaration.ts';
import { type Entry, entriesWithout } from '../model/entry.ts';
import type { Resource } from '../model/finding.ts';
import { type Fix, fix, isEdit, isSourceEdit, isStateEdit, type SourceEdit, type Step } from '../model/fix.ts';
import type { Change, Plan } from '../model/plan.ts';
import type { Source } from '../model/source.ts';
import { proveParents } from './parents.ts';
import { type Proof, prove } from './prove.ts';
import { needsCommand, type Setting } from './render.ts';
import { actionOf, entriesOf } from './replan.ts';
import { completions } from './settle.ts';
import { instancesOfBlock, type Stack, stackOf } from './stack.ts';

/** What the plan is to show at an address once a fix is made. */
export interface Forecast {
  address: string;
  action: Change['action'];
  entries?: Entry[];
}

/** A fix that has been played, and may be shown. Advice in words has no forecast. */
export interface Offer extends Fix {
  setting: Setting;
  forecast?: Forecast[];
  /** What it changes besides, and only a real plan can show. */
  unplayed?: string;
  /** Every edit of it can be made in the source that was given. */
  isWritable?: boolean;
  /** It imports what the parent's earlier calls might show a person to have made. */
  wantsHistory?: boolean;
}

/** A caller can make these through a module's inputs. */
function fitsAnInput(edit: SourceEdit): boolean {
  if (edit.op !== 'set') return ['reorder', 'respell', 'drop', 'swap', 'delete'].includes(edit.op);
  return edit.path.length === 1 && [edit.value].flat().every((item) => typeof item !== 'object');
}

function obstacleTo({ steps }: Fix, evidence: Evidence, source?: Source): string | undefined {
  const address = steps
    .filter(isSourceEdit)
    .map((edit) => ({ edit, address: edit.op === 'declare' ? edit.beside : edit.address }))
    .find(
      ({ edit, address }) =>
        address && isInstalled(evidence, address) && !(source ? source.splicesFor(edit) : fitsAnInput(edit)),
    )?.address;
  return (
    address &&
    `${address} is in an installed module, whose code is not yours to edit. Look for an input that has the same effect`
  );
}

/** The states that were read are never known to be all. Only its maker shows that an entry is no other stack's. */
function importRisk({ steps }: Fix, stack: Stack): string | undefined {
  const { evidence, parent } = stack;
  const { entry, parent: parentWord } = parent.family.words;
  const imports = steps.filter((step) => step.op === 'import');
  const vanished = evidence.plan?.vanished.flatMap((one) => (one.resource === parent.id ? entriesHeldBy(one) : []));
  const own = [
    ...[...stack.slots.values()].flatMap((slot) => (slot.inline && slot.had ? entriesOf(slot) : (slot.had ?? []))),
    ...steps.flatMap((step) => (step.op === 'run' ? step.opens : step.op === 'ask' ? step.had : []) ?? []),
    ...(vanished ?? []),
  ];
  const past = evidence.past(parent);
  if (imports.some(({ entries }) => !entries) && !isMadeByPerson(past))
    return `If another stack holds the ${parentWord}, an import makes a second owner.`;
  const taken = entriesWithout(
    imports.flatMap(({ entries = [] }) => entries),
    own,
  );
  return taken.every((one) => isMadeByPerson(past, one))
    ? undefined
    : `If another stack declares the ${entry}, an import makes a second owner, and a destroy in either stack then removes it for both.`;
}

/** An edit to a block changes all of its instances, and only those of one parent are played. */
function unplayedBy({ steps }: Fix, { next }: Proof, showsInPlan: boolean): string | undefined {
  const played = new Set(next.knot.map(({ address }) => address));
  const [other] = steps.filter(isSourceEdit).flatMap((edit) => {
    const address = edit.op === 'declare' ? edit.beside : ['remove', 'add-block'].includes(edit.op) && edit.address;
    const edited = address || (edit.op === 'delete' && !splitAddress(edit.address).key && edit.address);
    return edited ? (instancesOfBlock(next, edited).find((one) => !played.has(one.address)) ?? []) : [];
  });
  return (
    other &&
    `The same block makes ${other.address}, for which this is not proved.${showsInPlan ? ' tfmedic fix --write has Terraform confirm it.' : ''}`
  );
}

function withProof(one: Fix, proof: Proof, stack: Stack, showsInPlan: boolean): Omit<Offer, 'setting'> {
  const { next, undeclared } = proof;
  const { family } = stack.parent;
  const { describe, words } = family;
  const taking = importRisk(one, stack);
  const isBlind =
    !family.liveIn(stack.evidence.live) &&
    stack.evidence.plan &&
    next.knot.some((slot) => ['create', 'replace'].includes(actionOf(slot, next)));
  const risks = [
    taking,
    undeclared.length > 0 &&
      `The apply ${words.remove}s ${describe(undeclared)}, which nothing that was read declares. It may be another stack's, or in use.`,
    isBlind && `The account was not read, so a ${words.entry} that the plan does not show may be in the way.`,
  ].filter((risk) => typeof risk === 'string');
  const forgotten = new Set(one.steps.flatMap((step) => (step.op === 'forget' ? step.address : [])));
  const forecast = next.knot.map((slot) => ({
    address: slot.address,
    action: forgotten.has(slot.address) ? ('forget' as const) : actionOf(slot, next),
    entries: slot.inline ? undefined : slot.wants,
  }));
  return {
    ...one,
    risks: [...one.risks, ...risks],
    forecast,
    unplayed: unplayedBy(one, proof, showsInPlan),
    wantsHistory: taking !== undefined,
  };
}

/** Where a fix is to be made. Without a stack it is about no entry, and without a plan it cannot be proved whole. */
interface Scene {
  evidence: Evidence;
  setting: Setting;
  stack?: Stack;
  plan?: Plan;
  source?: Source;
  /** A plan can raise the cause. `tfmedic fix` sees no other. */
  showsInPlan: boolean;
}

const takesCommand = (step: Step, { setting }: Scene): boolean =>
  step.op === 'run' ? step.closes === undefined : isStateEdit(step) && needsCommand(step, setting);

const canEdit = (steps: Step[], { source }: Scene): boolean =>
  steps.filter(isSourceEdit).every((edit) => source?.splicesFor(edit));

/** A rename only serves to do without commands. */
function isPractical(added: Step[], scene: Scene): boolean {
  const isInVain = added.some(({ op }) => op === 'rename') && added.some((step) => takesCommand(step, scene));
  return !isInVain && (!scene.source || canEdit(added, scene));
}

/** One complete fix as it is to be shown, or what is wrong with it. */
function played(one: Fix, scene: Scene): Offer | string {
  const { evidence, setting, stack, plan, source, showsInPlan } = scene;
  const { steps, blanks } = one;
  const proof = stack && prove(stack, steps);
  const edits = steps.filter(isEdit);
  const parents =
    plan && edits.length > 0 && edits.every(({ address }) => address) ? proveParents(steps, plan) : undefined;
  const flaw = obstacleTo(one, evidence, source) ?? proof?.flaws[0]?.text ?? parents?.flaws[0];
  if (flaw) return flaw;
  const proved: Omit<Offer, 'setting'> = proof ? withProof(one, proof, stack, showsInPlan) : one;
  if (!parents) {
    const unplanned = `What the apply then does is not proved, since that takes a plan of this stack. ${showsInPlan ? 'In its root module, tfmedic fix proves it.' : 'Read that plan before you apply it.'}`;
    return {
      ...proved,
      setting,
      forecast: undefined,
      risks: [...proved.risks, ...(edits.length > 0 ? [unplanned] : [])],
    };
  }
  return {
    ...proved,
    setting,
    risks: [...proved.risks, ...parents.risks],
    forecast: [...parents.kept.map((address) => ({ address, action: 'no-op' as const })), ...(proved.forecast ?? [])],
    isWritable:
      !!source && blanks.length === 0 && canEdit(steps, scene) && !steps.some((step) => takesCommand(step, scene)),
  };
}

/** The forms of one fix that hold, or why there is none. */
function offersOf(start: Fix, on: Subject | Resource, evidence: Evidence, showsInPlan: boolean): Offer[] | string {
  const setting = { toolchain: start.state?.toolchain ?? toolchainOf(evidence, on), region: evidence.region };
  if (!start.steps.some((step) => step.op === 'ask' || isEdit(step) || (step.op === 'run' && step.closes)))
    return [{ ...start, setting }];
  const stack = 'calls' in on && isParent(on) ? stackOf(evidence, on, start) : undefined;
  const plan = !start.state || start.state.name === evidence.plan?.state.name ? evidence.plan : undefined;
  const state = stack?.state ?? plan?.state ?? ('calls' in on ? on.declared[0]?.state : undefined);
  const scene = { evidence, setting, stack, plan, source: state?.source, showsInPlan };
  const offers: Offer[] = [];
  let reason = '';
  for (const complete of stack ? completions(stack, start) : [() => start]) {
    const one = complete();
    const added = difference(one?.steps ?? [], start.steps);
    const answer = one && isPractical(added, scene) ? played(one, scene) : reason;
    if (typeof answer === 'string') reason = answer;
    else offers.push(answer);
    // Without the source an edit may turn out to be impossible, so the next way is offered too.
    if (typeof answer !== 'string' && (scene.source || !added.some(isSourceEdit))) break;
  }
  return offers.length > 0 ? offers.filter(({ title }) => title) : reason;
}

/** Of a problem's fixes, those that hold. Each is completed with the moves and imports that it needs. */
export function offer(fixes: Fix[], on: Subject | Resource, evidence: Evidence, showsInPlan: boolean): Offer[] {
  const answers = fixes.map((one) => offersOf(one, on, evidence, showsInPlan));
  const offers = uniqBy(
    answers.flatMap((answer) => (typeof answer === 'string' ? [] : answer)),
    ({ title, steps }) => JSON.stringify([title, steps]),
  );
  if (offers.length > 0) return offers;
  const reason = answers.find((answer) => typeof answer === 'string');
  const words =
    reason || !showsInPlan
      ? `No edit is offered, since ${reason || 'what was read does not settle one'}.`
      : 'In the root module, run tfmedic fix, which plans and then prints the edit.';
  return [{ ...fix(words), setting: { toolchain: {} } }];
}
