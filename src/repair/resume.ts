import { uniqBy } from 'es-toolkit';
import { type Cover, coversOn } from '../evidence/stand-ins.ts';
import { byTerraform } from '../model/call.ts';
import type { Resource } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { second } from '../model/time.ts';
import { vpnWaits } from '../model/tunnel.ts';
import { type Look, lookAt, type RepairContext, type Site, siteOf } from './context.ts';
import { isOverdue, isUnfinished, type Repair } from './journal.ts';
import { type Outcome, outcomeOf, wordOf } from './outcome.ts';
import type { Decision } from './remedies/decision.ts';
import { decideOn } from './remedies/index.ts';
import { reverse, signOfApply } from './remedies/reverse.ts';
import { coversOf, removeStandIns } from './remedies/stand-ins.ts';
import { type Errand, run } from './runner.ts';
import { ruleSteps } from './step.ts';

const waiting = 'The stand-ins stay until the next apply has made the new rules.';

function fromStandIns(covers: Cover[], { repair: id, kind }: Cover, resource: Resource, region?: string): Repair {
  const standIns = covers.flatMap((cover) => cover.standIns);
  const steps = ruleSteps('authorize', standIns);
  const times = { startedAt: Date.now(), updatedAt: Date.now(), lastCallAt: 0 };
  const taken = { steps, phaseStart: 0, sent: steps.length };
  return { id, kind, resource, region, automatic: false, status: 'waiting', text: '', ...times, ...taken };
}

/** Those that are unfinished, and those of live stand-ins: made from another machine, or left by one that ended. */
function openRepairs(resource: Resource, look: Look, { journal, region }: Site): Repair[] {
  const strays = [...indexBy(coversOn(look.group(resource.id)), ({ repair }) => [repair]).values()].flatMap((covers) =>
    covers
      .slice(0, 1)
      .map(
        (first) =>
          journal.repairs.find(({ id }) => id === first.repair) ?? fromStandIns(covers, first, resource, region),
      ),
  );
  return uniqBy([...journal.repairs.filter(isUnfinished), ...strays], ({ id }) => id);
}

/** An apply from a saved plan revokes its old rule after it has made the new one, so the guard lets it end first. */
function hasSettled(repair: Repair, { subject, readAt }: Look, { actor, config }: RepairContext): boolean {
  const time = subject.calls.findLast(byTerraform)?.time ?? 0;
  const isQuiet = readAt - time >= config.settleSeconds * second;
  return actor !== 'guard' || (isQuiet && (time > repair.lastCallAt || isOverdue(repair)));
}

/** A hand-over is only a means to the next apply. Where none comes, the group goes back to how it was. */
function isAbandoned(repair: Repair, look: Look): boolean {
  if (repair.kind !== 'hand-over' || repair.status !== 'waiting' || !isOverdue(repair)) return false;
  const back = reverse(repair, look);
  return !('refusal' in back) && back.every(({ risks }) => risks.length === 0);
}

async function finish(repair: Repair, look: Look, context: Site): Promise<Outcome[]> {
  if (coversOf(repair, look).length === 0) {
    const ended = { text: 'Its stand-ins are gone.', risks: [], phaseStart: repair.sent };
    const isSaved =
      context.actor !== 'preview' && (await context.journal.save(repair, { ...ended, status: 'finished' }));
    return isSaved ? [outcomeOf(repair)] : [];
  }
  if (isAbandoned(repair, look)) return run(wayBack(repair, 'rolling-back'), look, context);
  const decide = (now: Look): Decision => removeStandIns(repair, now);
  const outcomes = hasSettled(repair, look, context)
    ? await run({ repair, phase: 'finishing', decide }, look, context)
    : [];
  if (outcomes.length > 0) return outcomes;
  if (!isOverdue(repair)) return [wordOf(repair, 'waiting', waiting)];
  const orUndo = signOfApply(repair, look) ? '' : ` Or see: tfmedic undo ${repair.id}`;
  return [wordOf(repair, 'stopped', `After a day, its stand-ins still wait for their rules. Apply.${orUndo}`)];
}

function wayBack(repair: Repair, phase: 'undoing' | 'rolling-back'): Errand {
  const reason = phase === 'rolling-back' ? 'No apply came within a day. ' : '';
  return { repair, phase, decide: (look) => reverse(repair, look, reason) };
}

/** The next apply may have come and gone while a run stalled or lay dead, so the stand-ins are looked at straight away. */
export async function runAndFinish(errand: Errand, look: Look, context: Site): Promise<Outcome[]> {
  const { repair, phase } = errand;
  const outcomes = await run(errand, look, context);
  if (repair.status === phase || context.actor === 'preview') return outcomes;
  const after = await lookAt(repair.resource, context);
  const later = coversOf(repair, after).length > 0 ? await finish(repair, after, context) : [];
  return [...outcomes, ...later.filter(({ outcome }) => outcome !== 'waiting')];
}

async function resume(repair: Repair, context: Site): Promise<Outcome[]> {
  const look = await lookAt(repair.resource, context);
  const phase = repair.sent > repair.phaseStart ? repair.status : undefined;
  if (phase === 'running') return runAndFinish({ repair, phase, decide: decideOn(repair, context) }, look, context);
  if (phase === 'undoing' || phase === 'rolling-back') return runAndFinish(wayBack(repair, phase), look, context);
  return finish(repair, look, context);
}

/** Takes each open repair of a resource as far as it can go now. */
export async function resumeRepairs(resource: Resource, given: RepairContext): Promise<Outcome[]> {
  const [context, look] = await Promise.all([siteOf(resource, given), lookAt(resource, given)]);
  const outcomes: Outcome[] = [];
  for (const repair of openRepairs(resource, look, context)) outcomes.push(...(await resume(repair, context)));
  return outcomes;
}

/** Puts back what a repair removed, with descriptions and tags, and then removes what it added. */
export async function undo({ id, resource }: Repair, given: RepairContext): Promise<Outcome[]> {
  const [context, look] = await Promise.all([siteOf(resource, given), lookAt(resource, given)]);
  const repair = context.journal.repairs.find((repair) => repair.id === id);
  if (!repair) return [];
  // What has become of its rules since is someone else's doing.
  if (repair.status === 'undone' || repair.status === 'rolled-back')
    return [wordOf(repair, 'undone', `It is ${repair.status} already.`)];
  const outcomes = await run(wayBack(repair, 'undoing'), look, context);
  return outcomes.length > 0 ? outcomes : [wordOf(repair, 'needless', 'Nothing that it did is still in effect.')];
}

/** A person stays while a connection is busy with one tunnel, and then goes on to the other. Gives what came of it. */
export async function seeThrough(outcome: Outcome, context: RepairContext): Promise<Outcome[]> {
  if (outcome.outcome !== 'paused' || outcome.kind !== 'revert-tunnel' || !outcome.repair) return [];
  const resource = { id: outcome.resource, kind: 'vpn' } as const;
  const deadline = Date.now() + vpnWaits.repair;
  while (Date.now() < deadline && (await lookAt(resource, context)).vpn(resource.id).live?.state === 'modifying')
    await context.wait(5 * second);
  return resumeRepairs(resource, context);
}
