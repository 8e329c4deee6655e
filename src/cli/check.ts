import pMap from 'p-map';
import type { Verdict } from '../engine/judge.ts';
import { check } from '../engine/verdicts.ts';
import { type Plan, splitPlan } from '../model/plan.ts';
import type { Report } from '../report/report.ts';
import { readPlan } from '../sources/terraform/plan.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { type Inputs, type JudgingOptions, sourcesFor } from './sources.ts';

export async function checkPlan(
  plan: Plan,
  inputs: Inputs,
  options: Pick<JudgingOptions, 'region' | 'lockTimeout'>,
): Promise<{ report: Report; offers: Verdict['offers'] }> {
  const parts = splitPlan(plan, options.region).map(({ scope, plan }) => ({
    plan,
    // Workloads are judged only beside their groups, so an account that has none of those is not asked.
    sources:
      scope && plan.changes.some(({ kind }) => kind !== 'workload')
        ? inputs.toJudge(scope)
        : { states: inputs.states, ruleQuota: inputs.config.ruleQuota },
  }));
  let verdicts: Verdict[] = [];
  async function judge(): Promise<Verdict[]> {
    verdicts = await pMap(parts, (part) => check(part.plan, part.sources), { concurrency: 8 });
    return verdicts;
  }
  const report = await conclude('check', inputs, options.lockTimeout, judge, plan);
  return { report, offers: new Map(verdicts.flatMap(({ offers }) => [...offers])) };
}

export async function runCheck(source: string, options: JudgingOptions): Promise<void> {
  const inputs = await sourcesFor(options, [source], 'plan');
  const { report } = await checkPlan(await readPlan(source, inputs.code), inputs, options);
  await printReport(report, options, inputs);
}
