import { check } from '../engine/verdicts.ts';
import { InputError } from '../model/errors.ts';
import { readPlan } from '../sources/terraform/plan.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { type JudgingOptions, orOffline, sourcesFor } from './sources.ts';

export async function runCheck(source: string, options: JudgingOptions): Promise<void> {
  const inputs = await sourcesFor(options, [source]);
  const plan = await readPlan(source);
  const sources = inputs.in({ region: plan.region ?? options.region });
  const report = await conclude('check', inputs, options.lockTimeout, async () => [await check(plan, sources)]).catch(
    (error) => {
      throw error instanceof InputError && !inputs.offline ? orOffline(error) : error;
    },
  );
  const unresolved = plan.notChecked.map(({ address, reason }) => ({ what: address, reason }));
  await printReport({ ...report, notChecked: [...unresolved, ...report.notChecked] }, options, inputs.config);
}
