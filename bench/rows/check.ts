import { dirname } from 'node:path';
import { memoize } from 'es-toolkit';
import { estate } from '../data/estate.ts';
import { modulesOf } from '../data/modules.ts';
import { planOf } from '../data/plan.ts';
import { saveSnapshot } from '../inputs.ts';
import { againstNothing, compare, type Result, type Rows, tenTimes } from '../row.ts';
import { programs } from '../support.ts';
import { finding, printing, readAndParse, save, type Trial } from '../trial.ts';

const planWith = memoize((size: string) => {
  const [groupCount = 0, rulesEach = 0] = size.split('x').map(Number);
  const { text, existing, expected } = planOf(estate(groupCount, rulesEach));
  return { path: save(`plan-${size}/plan.json`, text), snapshot: saveSnapshot(`plan-${size}`, existing), expected };
});

function check(size: string): Trial {
  const { path, snapshot, expected } = planWith(size);
  return finding(['check', path, '--snapshot', snapshot], expected);
}

const withSource = memoize((count: number): Trial => {
  const { plan, files, expected } = modulesOf(count);
  const path = save(`modules-${count}/plan.json`, plan);
  for (const [name, text] of Object.entries(files)) save(`modules-${count}/${name}`, text);
  return finding(
    ['check', path, '--snapshot', saveSnapshot('modules', estate(1, 1)), '--terraform-dir', dirname(path)],
    expected,
  );
});

export async function checkov(plan: string): Promise<Trial> {
  const options = ['--skip-download', '--framework', 'terraform_plan', '--quiet', '--compact', '--soft-fail'];
  const command = [...(await programs.checkov()), '--file', plan, ...options];
  return printing(command, 0, 'Passed checks', { CKV_SKIP_PACKAGE_UPDATE_CHECK: 'true' });
}

const againstCheckov = async (size: string): Promise<Result> =>
  compare(check(size), 'checkov', await checkov(planWith(size).path), { ratio: 1 / 20 });

export const checkRows: Rows = {
  'check, 100 groups, against checkov': () => againstCheckov('100x5'),
  'check, 5,000 rules, against checkov': () => againstCheckov('100x50'),
  'check, 5,000 rules': () => compare(check('100x50'), 'read and parse', readAndParse(planWith('100x50').path)),
  'check, ten times the groups': () => compare(check('1000x5'), '100 groups', check('100x5'), tenTimes),
  'check with the source, 10 modules': () => againstNothing(withSource(10)),
  'check with the source, 2,000 modules': () => compare(withSource(2000), '200 modules', withSource(200), tenTimes),
  'check, ten times the rules': () => compare(check('1000x50'), '5,000 rules', check('100x50'), tenTimes),
};
