import { expect } from 'vitest';
import { appGroup, byHand, group, perRule, rule } from '../support/hcl.ts';
import {
  applyWith,
  checked,
  deploy,
  expectConverged,
  expectFailure,
  printed,
  slowStory,
  story,
  watchTraffic,
} from '../support/story.ts';

const https = 'ingress tcp 443 10.8.0.0/16';
const duplicate = /already exists/;

/** Terraform has made the group, and alice has added these rules to it. */
async function addedByHand(lab, toolchain, ...rules) {
  const stack = await lab.stack(toolchain);
  await stack.apply(group(lab));
  const id = await stack.id(appGroup);
  for (const spelt of rules) await byHand(lab, 'authorize', id, spelt.replace('self', id));
  await lab.wait('1d');
  return { stack, id };
}

story("the guard's `terraform import` command adopts a rule in old Terraform", async ({ lab }) => {
  const guard = await deploy(lab);
  const { stack, id } = await addedByHand(lab, 'old', https);
  watchTraffic(lab, id, [https]);
  await checked(lab, stack, group(lab) + rule('https', https), 'rule-exists-outside-state');
  await expectFailure(stack, stack.config, duplicate);

  const [finding] = await guard.alerts('rule-exists-outside-state');
  expect(finding.why).toContain('alice');
  await stack.shell(printed(finding, 'terraform import').replace('NAME', 'https'));
  await stack.apply();

  await expectConverged(lab, stack, https);
  await guard.expectAllResolved();
});

slowStory("the guard's import block adopts a rule by its id", async ({ lab }) => {
  const guard = await deploy(lab);
  const { stack, id } = await addedByHand(lab, 'current', https);
  watchTraffic(lab, id, [https]);
  await expectFailure(stack, group(lab) + perRule('https', https), duplicate);

  const [finding] = await guard.alerts('rule-exists-outside-state');
  await stack.apply(stack.config + printed(finding, 'import {').replace('NAME', 'https'));

  await expectConverged(lab, stack, https);
  await guard.expectAllResolved();
});

const spellings = [
  'egress -1 - 0.0.0.0/0',
  'ingress tcp 8000:8080 10.2.0.0/16 10.1.0.0/16 2001:db8::/48',
  'ingress udp 53 self',
  'ingress icmp -1 10.0.0.0/8',
  'ingress 50 - 198.51.100.7/32',
];

for (const [test, toolchain] of [
  [story, 'tofu'],
  [slowStory, 'current'],
]) {
  test(`import blocks from a plan check adopt every type and spelling of rule (${toolchain})`, async ({ lab }) => {
    const byId = [https, 'egress tcp 5432 10.9.0.0/16'];
    const all = [...spellings, ...byId];
    const { stack, id } = await addedByHand(lab, toolchain, ...all);
    const live = all.map((spelt) => spelt.replace('self', id));
    watchTraffic(lab, id, live);
    const config = [
      group(lab),
      ...spellings.map((spelt, index) => rule(`legacy_${index}`, spelt)),
      ...byId.map((spelt, index) => perRule(`new_${index}`, spelt)),
    ].join('');

    const [{ fix }] = await checked(lab, stack, config, 'rule-exists-outside-state');
    const { log } = await stack.apply(config + fix.map(({ code }) => `${code?.text ?? ''}\n`).join(''));

    expect(log).toContain(`${all.length} imported, 0 added, 0 changed, 0 destroyed`);
    await expectConverged(lab, stack, ...live);
  });
}

story.for([
  ['import {', 'tofu'],
  ['terraform import', 'old'],
])('`%s` adopts a group whose name was taken, and keeps its rules (%s)', async ([start, toolchain], { lab }) => {
  const guard = await deploy(lab);
  const made = { GroupName: 'app', Description: 'Managed by Terraform', VpcId: lab.vpc };
  const { GroupId } = await lab.ec2().createSecurityGroup(made);
  await byHand(lab, 'authorize', GroupId, https);
  const rules = lab.rulesOf(GroupId);
  watchTraffic(lab, GroupId, rules);
  await lab.wait('1d');
  const stack = await lab.stack(toolchain);
  const [foreseen] = await checked(lab, stack, group(lab), 'group-name-taken');
  await expectFailure(stack, stack.config, duplicate);

  const [finding] = await guard.alerts('group-name-taken');
  expect(finding.resource.id).toBe(GroupId);
  await applyWith(stack, group(lab), printed(foreseen, start));

  expect(await stack.id(appGroup)).toBe(GroupId);
  await expectConverged(lab, stack, ...rules);
  await guard.expectAllResolved();
});

story("the guard's command and import mend a rule that lost one peer", async ({ lab }) => {
  const guard = await deploy(lab);
  const partners = 'ingress tcp 22 192.0.2.0/25 192.0.2.128/25 198.51.100.0/24';
  const stack = await lab.stack('current with the old provider');
  await stack.apply(group(lab) + rule('partners', partners));
  const id = await stack.id(appGroup);
  await lab.wait('1d');
  await byHand(lab, 'revoke', id, 'ingress tcp 22 192.0.2.128/25');
  await lab.wait('1d');
  watchTraffic(lab, id, lab.rulesOf(id), [partners]);
  await checked(lab, stack, stack.config, 'rule-partly-removed');
  await expectFailure(stack, stack.config, duplicate);

  const [finding] = await guard.alerts('rule-partly-removed');
  await stack.shell(printed(finding, 'aws ec2 authorize'));
  await stack.apply(stack.config + printed(finding, 'import {').replace('NAME', 'partners'));

  await expectConverged(lab, stack, partners);
  await guard.expectAllResolved();
});
