import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { audit, check, diagnose } from '../../src/engine/verdicts.ts';
import { readSnapshots } from '../../src/sources/account/snapshot.ts';
import { readEvents } from '../../src/sources/cloudtrail/read-events.ts';
import { statesReader } from '../../src/sources/terraform/states.ts';
import { readPlan } from '../support/plan.ts';
import { reportOf } from './findings.ts';

const root = 'test/fixtures/cases';
export const recordedCases = readdirSync(root, { withFileTypes: true }).flatMap((entry) =>
  entry.isDirectory() ? entry.name : [],
);

async function verdictOn(folder, command) {
  if (command === 'check') {
    const account = (await readSnapshots([join(folder, 'before')]))[0];
    return check(await readPlan(join(folder, 'plan.json')), { account, states: statesReader([], {}) });
  }
  const files = readdirSync(folder).flatMap((name) => (name.endsWith('.tfstate') ? join(folder, name) : []));
  const sources = { account: (await readSnapshots([join(folder, 'after')]))[0], states: statesReader(files, {}) };
  if (command === 'audit') return audit(sources, 0);
  return diagnose((await readEvents([join(folder, 'events.json')], {})).calls, sources, 0);
}

/** What the real readers and causes make of a recorded case. */
export async function recordedReport(name, command = 'diagnose') {
  const { findings, evidence } = await verdictOn(join(root, name), command);
  return reportOf(findings, { command, evidence: [evidence] });
}
