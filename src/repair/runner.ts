import { isEqual, partition, uniq } from 'es-toolkit';
import { currentEntries } from '../evidence/history.ts';
import { locksOn } from '../model/declaration.ts';
import { type Look, lookAt, type RepairContext, type Site } from './context.ts';
import { isOverdue, type Phase, type Repair, type Status, stepsSent } from './journal.ts';
import { type Outcome, outcomeOf, wordOf } from './outcome.ts';
import { lackOfRight } from './policy.ts';
import { type Decision, firstOf, type Measure, type Refusal } from './remedies/decision.ts';
import { coversOf } from './remedies/stand-ins.ts';
import { commandsOf } from './requests.ts';
import { hasTakenEffect, type Step } from './step.ts';

/** One phase of one repair. */
export interface Errand {
  repair: Repair;
  phase: Phase;
  /** What is left to do. It is asked anew before each step, so no step rests on an earlier look. */
  decide(look: Look): Decision | Promise<Decision>;
  /** Why the guard may not begin it by itself. */
  veto?(): Promise<string | undefined>;
}

const ends: Record<Phase, Status> = {
  running: 'finished',
  finishing: 'finished',
  'rolling-back': 'rolled-back',
  undoing: 'undone',
};

/** EC2's reads lag behind its writes. */
const pauses = [250, 500, 1000, 2000];

/** What EC2 says when another run or an apply came first. */
const lostRace = /InvalidPermission\.Duplicate|InvalidSecurityGroupRuleId\.NotFound/;

const takenOver = 'Another run is at work on this repair.';

function obstacleIn(look: Look): string | undefined {
  const { id, topic } = look.subject;
  const [lock] = locksOn(id, look.states);
  return firstOf(
    lock && `An apply holds the lock of ${lock.name}${lock.who ? ` (${lock.who})` : ''}.`,
    topic.kind === 'group' && currentEntries(look.group(id)).some((rule) => !rule.id) && 'The group is being changed.',
  );
}

async function readBack(step: Step, { resource }: Repair, context: RepairContext): Promise<Look> {
  for (const pause of pauses) {
    const look = await lookAt(resource, context);
    if (hasTakenEffect(step, look)) return look;
    await context.wait(pause);
  }
  return lookAt(resource, context);
}

/** Steps that are shown and not taken. */
function proposal({ text, risks, steps }: Measure, repair: Repair, context: RepairContext, reason?: string): Outcome {
  const { actor, config } = context;
  const isDryRun = actor === 'preview' || (actor === 'guard' && config.repair.mode === 'dry-run');
  return {
    ...wordOf(repair, isDryRun ? 'dry-run' : 'proposed', reason ? `${text} ${reason}` : text),
    risks,
    steps: commandsOf(repair.resource.id, steps, repair.region),
  };
}

/** Looks, journals one step, sends it and reads it back, until nothing is left. A run may die anywhere in here. */
export async function run(errand: Errand, first: Look, context: Site): Promise<Outcome[]> {
  const { repair, phase } = errand;
  const hasBegun = (): boolean => repair.status === phase && repair.sent > repair.phaseStart;
  const isStale = (): boolean => phase === 'running' && isOverdue(repair);
  const isAccepted = (risk: string): boolean => context.acceptsRisk || (hasBegun() && !!repair.risks?.includes(risk));
  const pause = (text: string): Outcome[] => [
    hasBegun() ? { ...outcomeOf(repair), text } : wordOf(repair, 'paused', text),
  ];
  async function end(changes: Partial<Repair>): Promise<Outcome[]> {
    const ended = outcomeOf({ ...repair, ...changes });
    if (context.actor === 'preview') return [];
    return (await context.journal.save(repair, changes)) ? [ended] : [wordOf(repair, 'paused', takenOver)];
  }
  function halt({ refusal, outcome = 'refused', instead }: Refusal): Outcome[] | Promise<Outcome[]> {
    const word = wordOf(repair, outcome === 'needless' ? outcome : 'refused', refusal);
    // A finding's advice may be this very command.
    if (!hasBegun())
      return [{ ...word, instead: instead?.filter(({ code }) => !code?.text.startsWith('tfmedic repair')) }];
    return outcome === 'paused' && !isStale() ? pause(refusal) : end({ status: 'stopped', text: refusal });
  }

  const tried: Step[] = [];
  for (let look = first; ; ) {
    if (!look.subject.live) return halt({ refusal: `${repair.resource.id} was not found in the account.` });
    const decision = await errand.decide(look);
    if ('refusal' in decision) return halt(decision);

    const [taken, withheld] = partition(decision, ({ risks }) => risks.every(isAccepted));
    const [step] = taken.flatMap(({ steps }) => steps);
    if (!step) {
      const status = coversOf(repair, look).length > 0 ? 'waiting' : ends[phase];
      const ended = hasBegun()
        ? await end({ status, ...(phase === 'running' && { partial: withheld.length > 0 }) })
        : [];
      return [...ended, ...withheld.map((measure) => proposal(measure, repair, context))];
    }

    if (isStale()) return halt({ refusal: 'It was not completed within a day.' });
    const obstacle = obstacleIn(look);
    if (obstacle) return hasBegun() ? halt({ refusal: obstacle, outcome: 'paused' }) : pause(obstacle);
    const barred = lackOfRight(context, look) ?? (hasBegun() ? undefined : await errand.veto?.());
    if (barred) return decision.map((measure) => proposal(measure, repair, context, barred));
    if (tried.some((earlier) => isEqual(earlier, step))) return pause('EC2 does not show the last call yet.');
    tried.push(step);

    const before = stepsSent(repair);
    const text = taken.map((measure) => measure.text).join(' ');
    const risks = uniq([...(hasBegun() ? (repair.risks ?? []) : []), ...taken.flatMap(({ risks }) => risks)]);
    const beginning = hasBegun() ? {} : { status: phase, text, phaseStart: before.length };
    const sending = { ...beginning, risks, steps: [...before, step], sent: before.length + 1 };
    if (!(await context.journal.save(repair, sending))) return [wordOf(repair, 'paused', takenOver)];

    const refusal = await context.write(repair.resource.id, step);
    // A refusal may be the SDK's retry meeting its own first attempt, so only the resource can tell.
    look = await readBack(step, repair, context);
    if (hasTakenEffect(step, look)) continue;
    if (!refusal) return pause('EC2 does not show the last call yet.');
    const unsent = { steps: before, sent: before.length };
    if (!lostRace.test(refusal)) return end({ ...unsent, status: 'stopped', text: refusal });
    if (!(await context.journal.save(repair, unsent))) return [wordOf(repair, 'paused', takenOver)];
  }
}
