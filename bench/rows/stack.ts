import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { memoize, sortBy } from 'es-toolkit';
import { type Block, estate, type Group, planted, strayBlock, withStrayRules } from '../data/estate.ts';
import { withRepeat } from '../data/plan.ts';
import { guardOver } from '../guard.ts';
import { ec2With, saveSnapshot } from '../inputs.ts';
import { againstNothing, compare, type Result, type Rows, rowsFor, type Target } from '../row.ts';
import { saveStack, terraform, terraformEnv, withPlans } from '../stack.ts';
import { cli, finding, run, type Sample, save } from '../trial.ts';
import { checkov } from './check.ts';

const rulesEach = 25;

/** Every other group is new, and a troubled one declares one rule twice. */
const changeOf = memoize(async (groupCount: number) => {
  const groups = estate(groupCount, rulesEach, 2);
  const made = new Set(groups.filter((_, index) => index % 2 === 1).map(({ id }) => id));
  // A block that names a new group is new too. It comes last, so that no resource's name shifts.
  const isNew = ({ rules }: Block): boolean => rules.some(({ peer }) => made.has(peer));
  const existing = groups.flatMap((group) =>
    made.has(group.id) ? [] : { ...group, blocks: group.blocks.filter((block) => !isNew(block)) },
  );
  const declared = groups
    .map((group) => ({ ...group, blocks: sortBy(group.blocks, [isNew]) }))
    .map((group) => (group.troubled ? withRepeat(group) : group));
  const reset = (): string => saveStack(`change-${groupCount}`, declared, existing);
  const folder = reset();
  await terraform(folder, 'init');
  const twice = groups.flatMap(({ troubled, name }) =>
    troubled ? `rule-declared-twice aws_security_group.${name}` : [],
  );
  return { folder, existing, reset, expected: twice };
});

async function checkWithSource(): Promise<Result> {
  const { folder, existing, reset, expected } = await changeOf(200);
  await terraform(reset(), 'plan', '-out=plan');
  const plan = save('change/plan.json', await terraform(folder, 'show', '-json', 'plan'));
  const args = ['check', plan, '--terraform-dir', folder, '--snapshot', saveSnapshot('change', existing)];
  return compare(finding(args, expected), 'checkov', await checkov(plan), { ratio: 1 / 20 });
}

async function fix(groupCount: number): Promise<Result> {
  const { folder, existing, reset } = await changeOf(groupCount);
  const env = { ...(await terraformEnv()), ...(await ec2With(existing)) };
  async function writing(): Promise<Sample> {
    rmSync(join(reset(), 'tfmedic.tf'), { force: true });
    const [result, plans, planningMs] = await withPlans(() =>
      run(cli('fix', '--write', '--terraform-dir', folder), env),
    );
    assert.match(result.stderr, /plans them as forecast\. Apply next/);
    assert.equal(plans, 2);
    return { ...result, ms: result.ms - planningMs };
  }
  return againstNothing(writing, { ms: 1000 });
}

function failedApply(groups: Group[], group: Group): string {
  const address = `aws_security_group_rule.${group.name}_${group.blocks.length}`;
  const { from, to, rules } = strayBlock(group);
  return `${groups.map(({ name, id }) => `aws_security_group.${name}: Refreshing state... [id=${id}]`).join('\n')}
${address}: Creating...

Error: [WARN] A duplicate Security Group rule was found on (${group.id}).

  with ${address},
  on ${group.name}.tf line 1:

operation error EC2: AuthorizeSecurityGroupIngress, https response error
StatusCode: 400, RequestID: 8e8baa20-6979-4be0-899e-666578b62ba9, api error
InvalidPermission.Duplicate: the specified rule "peer: ${rules[0]?.peer}, TCP, from
port: ${from}, to port: ${to}, ALLOW" already exists
`;
}

/** One rule was added by hand, and then to the source. In a pipe Terraform pulls the state, and else it is not on PATH. */
async function why(groupCount: number, from: 'files' | 'a pipe', target?: Target): Promise<Result> {
  const groups = estate(groupCount, rulesEach, 2).map((group, index) => ({ ...group, troubled: index === 1 }));
  const live = withStrayRules(groups);
  const folder = saveStack(`failed-${groupCount}`, live, groups);
  const file = save('apply.log', failedApply(groups, groups[1] as Group));
  const { env } = await guardOver(live);
  const args = ['why', '-', '--terraform-dir', folder];
  const expected = planted(groups, 'rule-exists-outside-state');
  if (from === 'a pipe') await terraform(folder, 'init');
  const trial =
    from === 'files'
      ? finding(
          [...args, '--state', join(folder, 'terraform.tfstate')],
          expected,
          { ...env, PATH: '/usr/bin' },
          { file },
        )
      : finding(args, expected, { ...env, ...(await terraformEnv()) }, { file, afterMs: 2000 });
  return againstNothing(trial, target);
}

const sizes = { '10 files': 10, '200 files of 5,000 rules': 200 };

export const stackRows: Rows = {
  ...rowsFor('why -', sizes, (count) => why(count, 'files', { extraMs: 300 })),
  ...rowsFor('why - in a pipe, from the end of the apply', sizes, (count) => why(count, 'a pipe')),
  'check with the source, 200 files of 5,000 rules, against checkov': checkWithSource,
  ...rowsFor('fix --write, less its two plans', sizes, fix),
};
