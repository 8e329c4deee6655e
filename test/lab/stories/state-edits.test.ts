import { expect } from 'vitest';
import { appGroup, group, perRule, resource, rule } from '../support/hcl.ts';
import {
  applyWith,
  checked,
  expectConverged,
  printed,
  reported,
  slowStory,
  story,
  watchTraffic,
} from '../support/story.ts';

const https = 'ingress tcp 443 10.2.0.0/16';

/** Applies a first configuration, whose rules must then stay open. */
async function applied(lab, toolchain, config, ...toBeOpened) {
  const stack = await lab.stack(toolchain);
  await stack.apply(config);
  const id = await stack.id(appGroup);
  watchTraffic(lab, id, lab.rulesOf(id), toBeOpened);
  await lab.wait('1d');
  return { stack, id };
}

story.for([
  ['terraform state mv', 'old'],
  ['moved {', 'current with the old provider'],
  ['moved {', 'tofu with the old provider'],
])('`%s` renames a rule without revoking it (%s)', async ([start, toolchain], { lab }) => {
  const { stack } = await applied(lab, toolchain, group(lab) + rule('tls', https));
  const renamed = group(lab) + rule('https', https);

  const [finding] = await checked(lab, stack, renamed, 'rule-address-shift');
  await applyWith(stack, renamed, printed(finding, start));

  await expectConverged(lab, stack, https);
});

story('`state mv` commands make room for a rule in the middle of a counted list', async ({ lab }) => {
  const listed = (...cidrs) =>
    group(lab) +
    resource(
      'aws_security_group_rule',
      'listed',
      `count = ${cidrs.length}`,
      `security_group_id = ${appGroup}.id`,
      'type = "ingress"\nprotocol = "tcp"\nfrom_port = 22\nto_port = 22',
      `cidr_blocks = [${JSON.stringify(cidrs)}[count.index]]`,
    );
  const [a, b, c, d] = ['10.1.0.0/16', '10.2.0.0/16', '10.3.0.0/16', '10.4.0.0/16'];
  const all = `ingress tcp 22 ${a} ${b} ${c} ${d}`;
  const { stack } = await applied(lab, 'tofu with the old provider', listed(a, c, d), all);

  const [finding] = await checked(lab, stack, listed(a, b, c, d), 'rule-address-shift');
  await applyWith(stack, stack.config, printed(finding, 'tofu state mv'));

  await expectConverged(lab, stack, all);
});

story.for([
  ['terraform state rm', 'old'],
  ['removed {', 'current with the old provider'],
  ['removed {', 'tofu with the old provider'],
])('`%s` drops the second owner of a rule and keeps the rule (%s)', async ([start, toolchain], { lab }) => {
  const { stack, id } = await applied(lab, toolchain, group(lab) + rule('first', https));
  await stack.write(stack.config + rule('second', https));
  await stack.terraform('import', 'aws_security_group_rule.second', `${id}_ingress_tcp_443_443_10.2.0.0/16`);

  const [finding] = await reported(lab, ['audit'], 'rule-declared-twice');
  const code = printed(finding, start);
  expect(code).toContain('aws_security_group_rule.second');
  await applyWith(stack, group(lab) + rule('first', https), code);

  await expectConverged(lab, stack, https);
  await reported(lab, ['audit']);
});

for (const [test, toolchain] of [
  [story, 'current'],
  [slowStory, 'tofu'],
]) {
  test(`removed and import blocks move a rule to the new resource type (${toolchain})`, async ({ lab }) => {
    const { stack } = await applied(lab, toolchain, group(lab) + rule('https', https));
    const migrated = group(lab) + perRule('https', https);

    const [finding] = await checked(lab, stack, migrated, 'rule-address-shift');
    await stack.apply(migrated + printed(finding, 'removed {') + printed(finding, 'import {'));

    await expectConverged(lab, stack, https);
  });
}

story('a moved block renames a group whose name would be taken', async ({ lab }) => {
  const stack = await lab.stack('current with the old provider');
  await stack.apply(group(lab).replace('"app"', '"old"'));
  const id = await stack.id('aws_security_group.old');

  const [finding] = await checked(lab, stack, group(lab), 'group-address-shift');
  await stack.apply(group(lab) + printed(finding, 'moved {'));

  expect(await stack.id(appGroup)).toBe(id);
  await expectConverged(lab, stack);
});
