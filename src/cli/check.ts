import pMap from 'p-map';
import type { Verdict } from '../engine/judge.ts';
import { check } from '../engine/verdicts.ts';
import { nameOf } from '../input/read.ts';
import { objectOf, objectsOf, type Values } from '../input/values.ts';
import { InputError } from '../model/errors.ts';
import { type Plan, splitPlan } from '../model/plan.ts';
import type { Report } from '../report/report.ts';
import type { Code } from '../sources/hcl/source.ts';
import { planOf } from '../sources/terraform/plan.ts';
import { conclude } from './conclude.ts';
import { ownName, planDocument, rootFolder } from './folder.ts';
import { printReport } from './output.ts';
import { type Inputs, type JudgingOptions, sourcesFor } from './sources.ts';
import { say } from './stderr.ts';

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

/** A source that nobody named may be another stack's than a saved plan's. */
function isSourceOf(document: Values, code: Code): boolean {
  return objectsOf(document.resource_changes).every(
    ({ address, change }) => !objectOf(change).after || code.has(String(address)) !== false,
  );
}

/** Words that follow `--` are for `terraform plan`, where no plan is given. */
export async function runCheck(words: string[], options: JudgingOptions): Promise<void> {
  const [first, second] = words;
  const file = first === '-' || !first?.startsWith('-') ? first : undefined;
  if (file !== undefined && second !== undefined)
    throw new InputError('Give one plan, or none and arguments for terraform plan after --');
  const folder = rootFolder(options);
  // First, since planning may install a module.
  const document = await planDocument(file, words, folder, options);
  const inputs = await sourcesFor({ ...options, terraformDir: folder }, file ? [file] : [], 'plan');
  if (inputs.code && !options.terraformDir && !isSourceOf(document, inputs.code)) {
    say("That source is not the plan's, so it is left out.");
    inputs.code = undefined;
  }
  const { report } = await checkPlan(planOf(document, file ? nameOf(file) : ownName, inputs.code), inputs, options);
  await printReport(report, options, inputs);
}
