import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { appGroup, createFirst, group, inline, resource, rule } from '../support/hcl.ts';
import {
  applyWith,
  checked,
  expectConverged,
  expectFailure,
  expectNoDiff,
  printed,
  reported,
  story,
  watchTraffic,
} from '../support/story.ts';

const [https, ssh] = ['ingress tcp 443 10.8.0.0/16', 'ingress tcp 22 10.9.0.0/24'];
const toolchain = 'current with the old provider';
const sourceOf = (stack) => ['--terraform-dir', stack.folder];

story('an empty list closes what the last inline block has left open', async ({ lab }) => {
  const stack = await lab.stack(toolchain);
  await stack.apply(group(lab, inline(ssh)));
  await reported(lab, ['audit', ...sourceOf(stack)]);
  await stack.apply(group(lab));
  await expectConverged(lab, stack, ssh);

  const [finding] = await reported(lab, ['audit', ...sourceOf(stack)], 'rule-exists-outside-state');
  await stack.apply(group(lab, printed(finding, 'ingress')));
  await expectConverged(lab, stack);
  await reported(lab, ['audit', ...sourceOf(stack)]);
});

story('one moved block keeps the groups of a renamed module', async ({ lab }) => {
  const stack = await lab.stack(toolchain);
  await mkdir(join(stack.folder, 'app'));
  const module = group(lab).replace('name = "app"', 'name_prefix = var.name') + rule('https', https);
  await writeFile(join(stack.folder, 'app/main.tf'), `variable "name" {}\n${module}`);
  const call = (name) => `module "${name}" {\nsource = "./app"\nfor_each = toset(["a", "b"])\nname = each.key\n}\n`;
  for (const name of ['new', 'old']) await stack.write(call(name)).then(() => stack.terraform('get'));
  await stack.apply();
  await stack.write(call('new')).then(() => stack.terraform('get'));

  const [finding] = await checked(lab, stack, call('new'), 'group-address-shift', 'group-address-shift');
  const writes = lab.records.length;
  await stack.apply(call('new') + printed(finding, 'moved {'));
  await expectNoDiff(stack);
  expect(lab.records).toHaveLength(writes);
});

story('a rename whose destroy is held back is moved, and nothing is cut', async ({ lab }) => {
  const stack = await lab.stack(toolchain);
  const after = (name) => resource('terraform_data', 'user', `input = aws_security_group_rule.${name}.id`, createFirst);
  const config = (name) => group(lab) + rule(name, https, createFirst) + after(name);
  await stack.apply(config('https'));
  watchTraffic(lab, await stack.id(appGroup), [https]);
  await lab.wait('1d');
  await checked(lab, stack, config('tls'), 'rule-address-shift');
  await expectFailure(stack, stack.config, /already exists/);

  const diagnose = ['diagnose', await lab.saveEvents()];
  expect(await reported(lab, diagnose, 'rule-address-shift')).toMatchObject([{ confidence: 'likely' }]);
  const [finding] = await reported(lab, [...diagnose, ...sourceOf(stack)], 'rule-address-shift');
  expect(finding.confidence).toBe('certain');
  await applyWith(stack, stack.config, printed(finding, 'moved {'));
  await expectConverged(lab, stack, https);
  await reported(lab, [...diagnose, ...sourceOf(stack)]);
});

story('a standalone rule that an inline block declares too is lost with its destroy', async ({ lab }) => {
  const stack = await lab.stack(toolchain);
  const blocks = `dynamic "ingress" {
    for_each = { 443 = "10.8.0.0/16", 22 = "10.9.0.0/24" }
    content {
      protocol = "tcp"
      from_port = ingress.key
      to_port = ingress.key
      cidr_blocks = [ingress.value]
    }
  }`;
  await stack.apply(group(lab) + rule('https', https));
  await stack.apply(group(lab, blocks) + rule('https', https));
  await lab.wait('1d');
  await reported(lab, ['check', await stack.plan(group(lab, blocks)), ...sourceOf(stack)], 'rule-address-shift');
  await stack.apply();
  expect(lab.rulesOf(await stack.id(appGroup))).toEqual([ssh]);

  await lab.wait('5m');
  await reported(lab, ['diagnose', await lab.saveEvents(), ...sourceOf(stack)], 'inline-vs-standalone');
  await stack.apply();
  await expectConverged(lab, stack, https, ssh);
});

story('access that the source has retired is not restored, at any risk', async ({ lab }) => {
  const stack = await lab.stack(toolchain);
  await stack.apply(group(lab) + rule('https', https));
  await lab.wait('1d');
  await expectFailure(stack, group(lab) + rule('https', `${https} 10.8.0.0/16`), /multiple times/);
  await stack.write(group(lab));

  const repair = ['repair', await lab.saveEvents(), '--state', stack.state, '--yes', '--accept-risk'];
  expect(await lab.tfmedic(...repair, ...sourceOf(stack))).toMatchObject({ status: 0 });
  await expectConverged(lab, stack);
});
