import { setTimeout as sleep } from 'node:timers/promises';
import { uniq, uniqBy } from 'es-toolkit';
import { coverageOf } from '../engine/coverage.ts';
import { type Verdict, worstFirst } from '../engine/judge.ts';
import { locksOn, type States } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import type { Plan } from '../model/plan.ts';
import { second } from '../model/time.ts';
import type { Report } from '../report/report.ts';
import type { Inputs } from './sources.ts';
import { say } from './stderr.ts';

const pollInterval = 2 * second;

function locksOver(findings: Finding[], states: States): States['locked'] {
  return uniq(findings.flatMap(({ resource }) => locksOn(resource.id, states)));
}

/** True once the applies behind these findings have ended. */
async function waitForLocks(findings: Finding[], inputs: Inputs, timeout: number): Promise<boolean> {
  const names = locksOver(findings, await inputs.states()).map(({ name }) => name);
  if (names.length === 0 || timeout === 0 || inputs.snapshots.length > 0) return false;
  say(`Waiting up to ${timeout / second} s for the lock on ${names.join(', ')}: an apply is running.`);
  for (const deadline = Date.now() + timeout; Date.now() < deadline; ) {
    await sleep(Math.min(pollInterval, timeout));
    if (!(await inputs.rereadStates()).locked.some(({ name }) => names.includes(name))) return true;
  }
  return false;
}

const findingsOf = (verdicts: Verdict[]): Finding[] => verdicts.flatMap((verdict) => verdict.findings);

/** Judges, and judges again if that caught an apply halfway. */
export async function conclude(
  command: Report['command'],
  inputs: Inputs,
  lockTimeout: number,
  judge: () => Promise<Verdict[]>,
  plan?: Plan,
): Promise<Report> {
  const first = await judge();
  const verdicts = (await waitForLocks(findingsOf(first), inputs, lockTimeout)) ? await judge() : first;
  const findings = findingsOf(verdicts).sort(worstFirst);
  const pending = verdicts.flatMap((verdict) => verdict.pending.map(({ finding }) => finding));
  const states = await inputs.states();
  const evidence = verdicts.map((verdict) => verdict.evidence);
  const { coverage, notChecked: unjudged } = coverageOf(
    evidence,
    states,
    plan ?? (command === 'audit' ? command : 'calls'),
  );
  const notChecked: Report['notChecked'] = [
    ...inputs.notChecked,
    ...unjudged,
    ...locksOver(findings, states).map(({ name, who }) => ({
      what: `the running apply on ${name}`,
      reason: `The state is still locked${who ? ` by ${who}` : ''}, so these findings may change.`,
    })),
  ];
  return {
    command,
    findings,
    pending: uniqBy(pending, ({ id }) => id),
    notChecked: uniqBy(notChecked, ({ what, reason }) => `${what} ${reason}`).map(({ fails, ...item }) => ({
      ...item,
      fails: fails || undefined,
    })),
    coverage,
    evidence,
  };
}
