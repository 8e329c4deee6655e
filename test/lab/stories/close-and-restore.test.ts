import { range } from 'es-toolkit';
import { expect } from 'vitest';
import { appGroup, atoms, group, inline, repairable, resource, rule } from '../support/hcl.ts';
import { checked, deploy, expectConverged, expectFailure, slowStory, story, watchTraffic } from '../support/story.ts';
import { admitsAll } from '../support/traffic.ts';

async function applied(lab, toolchain, config) {
  const stack = await lab.stack(toolchain);
  await stack.apply(config);
  await lab.wait('1d');
  return { stack, id: await stack.id(appGroup) };
}

story('the guard closes a leftover by itself straight after the apply', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const udp = 'ingress udp 514 10.1.0.0/16';
  const config = (spelt) => group(lab, repairable) + rule('syslog', spelt);
  const { stack, id } = await applied(lab, 'current', config('ingress tcp 514 10.1.0.0/16'));
  await stack.apply(config(udp));
  watchTraffic(lab, id, [udp]);

  await guard.alerts('revoke-wrong-protocol');
  guard.repaired('done');

  await expectConverged(lab, stack, udp);
  await guard.expectAllResolved();
});

slowStory('an allow-all leftover is closed only by approval', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const [all, https] = ['egress -1 - 0.0.0.0/0', 'egress tcp 443 0.0.0.0/0'];
  const { stack, id } = await applied(lab, 'tofu', group(lab, repairable) + rule('out', all));
  watchTraffic(lab, id, [https]);
  await stack.apply(group(lab, repairable) + rule('out', https));

  await guard.alerts('revoke-wrong-protocol');
  guard.repaired('proposed');
  expect(lab.rulesOf(id)).toEqual([all, https]);
  await guard.approve();

  await expectConverged(lab, stack, https);
  await guard.expectAllResolved();
});

const offices = (count) =>
  `ingress tcp 443 ${range(count)
    .map((index) => `10.1.${index}.0/24`)
    .join(' ')}`;

for (const [test, toolchain] of [
  [story, 'old'],
  [slowStory, 'current'],
]) {
  test(`the guard restores inline rules that an apply over the quota cut (${toolchain})`, async ({ lab }) => {
    const guard = await deploy(lab, 'auto');
    const config = (count, text) => group(lab, repairable, inline(offices(count), `description = "${text}"`));
    const { stack, id } = await applied(lab, toolchain, config(3, 'offices'));
    await expectFailure(stack, config(61, 'offices and stores'), /RulesPerSecurityGroupLimitExceeded/);
    expect(lab.rulesOf(id)).toEqual([]);

    await guard.alerts('revoked-not-restored', 'rule-quota-exceeded');
    guard.repaired('done');
    watchTraffic(lab, id, [offices(3)], [offices(5)]);
    expect(atoms(offices(3)).filter((spelt) => !admitsAll(lab.rulesOf(id), spelt))).toEqual([]);
    await stack.apply(config(5, 'offices'));
    await guard.expectAllResolved();

    await expectConverged(lab, stack, offices(5));
  });
}

story('a rule that IAM kept Terraform from adding again is restored only by approval', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const { stack, id } = await applied(lab, 'old', group(lab, repairable) + rule('https', offices(1)));
  lab.hooks.denies = ({ accessKey, action }) => accessKey === 'ci-main' && action.startsWith('Authorize');
  await expectFailure(stack, group(lab, repairable) + rule('https', offices(2)), /UnauthorizedOperation/);

  await guard.alerts('revoked-not-restored', 'permission-denied');
  guard.repaired('proposed');
  expect(lab.rulesOf(id)).toEqual([]);
  await guard.approve();
  watchTraffic(lab, id, [offices(1)], [offices(2)]);
  lab.hooks.denies = () => false;
  await stack.apply();
  await guard.expectAllResolved();

  await expectConverged(lab, stack, offices(2));
});

story('the guard restores a rule that a rename cut, and the next apply passes', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const https = 'ingress tcp 443 10.2.0.0/16';
  // Stands for anything that is slow to go, so that the new rule is created before the old one is destroyed.
  const drain = 'provisioner "local-exec" {\nwhen = destroy\ncommand = "sleep 2"\n}';
  const user = resource('terraform_data', 'user', 'input = aws_security_group_rule.tls.id', drain);
  const { stack, id } = await applied(
    lab,
    'tofu with the old provider',
    group(lab, repairable) + rule('tls', https) + user,
  );
  const renamed =
    group(lab, repairable) + rule('https', https) + resource('terraform_data', 'user', 'count = 0', drain);
  await checked(lab, stack, renamed, 'rule-address-shift');
  await expectFailure(stack, renamed, /already exists/);
  expect(lab.rulesOf(id)).toEqual([]);

  await guard.alerts('rule-address-shift');
  guard.repaired('done');
  watchTraffic(lab, id, [https]);
  await stack.apply();
  await guard.expectAllResolved();

  await expectConverged(lab, stack, https);
});
