import pMap from 'p-map';
import { check } from '../engine/verdicts.ts';
import { splitPlan } from '../model/plan.ts';
import { readPlan } from '../sources/terraform/plan.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { type JudgingOptions, sourcesFor } from './sources.ts';

export async function runCheck(source: string, options: JudgingOptions): Promise<void> {
  const inputs = await sourcesFor(options, [source], 'plan');
  const plan = await readPlan(source, inputs.code);
  const parts = splitPlan(plan, options.region).map(({ scope, plan }) => ({
    plan,
    // Workloads are judged only beside their groups, so an account that has none of those is not asked.
    sources:
      scope && plan.changes.some(({ kind }) => kind !== 'workload')
        ? inputs.toJudge(scope)
        : { states: inputs.states, ruleQuota: inputs.config.ruleQuota },
  }));
  const judge = () => pMap(parts, (part) => check(part.plan, part.sources), { concurrency: 8 });
  await printReport(await conclude('check', inputs, options.lockTimeout, judge, plan), options, inputs);
}
