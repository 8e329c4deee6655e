import pMap from 'p-map';
import { check } from '../engine/verdicts.ts';
import { partsOf } from '../model/plan.ts';
import { readPlan } from '../sources/terraform/plan.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { type JudgingOptions, sourcesFor } from './sources.ts';

export async function runCheck(source: string, options: JudgingOptions): Promise<void> {
  const inputs = await sourcesFor(options, [source], 'plan');
  const plan = await readPlan(source, inputs.code);
  const parts = partsOf(plan, options.region).map(({ scope, plan }) => ({
    plan,
    sources: scope ? inputs.toJudge(scope) : { states: inputs.states, ruleQuota: inputs.config.ruleQuota },
  }));
  const judge = () => pMap(parts, (part) => check(part.plan, part.sources), { concurrency: 8 });
  await printReport(await conclude('check', inputs, options.lockTimeout, judge, plan), options, inputs);
}
