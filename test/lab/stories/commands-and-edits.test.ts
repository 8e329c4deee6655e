import { expect } from 'vitest';
import { appGroup, byHand, group, inline, resource, rule } from '../support/hcl.ts';
import {
  checked,
  deploy,
  expectConverged,
  expectFailure,
  expectNoDiff,
  printed,
  slowStory,
  story,
  watchTraffic,
} from '../support/story.ts';

const https = 'egress tcp 443 10.20.0.0/16';

story('create_before_destroy frees an apply that is stuck on a change of protocol', async ({ lab }) => {
  const guard = await deploy(lab);
  const stack = await lab.stack('old');
  await stack.apply(group(lab) + rule('out', 'egress -1 - 10.20.0.0/16'));
  await lab.wait('1d');
  await checked(lab, stack, group(lab) + rule('out', https), 'revoke-wrong-protocol');
  await expectFailure(stack, stack.config, /InvalidPermission.NotFound/);

  const [finding] = await guard.alerts('revoke-wrong-protocol');
  expect(finding.addresses).toContain('aws_security_group_rule.out');
  watchTraffic(lab, await stack.id(appGroup), [https]);
  await stack.apply(group(lab) + rule('out', https, printed(finding, 'lifecycle {')));

  await expectConverged(lab, stack, https);
  await guard.expectAllResolved();
});

slowStory('the revoke command closes the rule that a passing apply left open', async ({ lab }) => {
  const guard = await deploy(lab);
  const stack = await lab.stack('tofu');
  await stack.apply(group(lab) + rule('out', 'egress -1 - 10.20.0.0/16'));
  watchTraffic(lab, await stack.id(appGroup), [https]);
  await lab.wait('1d');
  await checked(lab, stack, group(lab) + rule('out', https), 'revoke-wrong-protocol');
  await stack.apply();

  const [finding] = await guard.alerts('revoke-wrong-protocol');
  await stack.shell(printed(finding, 'aws ec2 revoke-security-group-egress'));

  await expectConverged(lab, stack, https);
  await guard.expectAllResolved();
});

story("the revoke command lets a group go that another group's rule names", async ({ lab }) => {
  const guard = await deploy(lab);
  const stack = await lab.stack('old');
  const described = (text) => group(lab, `description = "${text}"`, 'timeouts { delete = "2s" }');
  await stack.apply(described('Servers'));
  const { GroupId } = await lab.ec2().createSecurityGroup({ GroupName: 'db', Description: 'db', VpcId: lab.vpc });
  await byHand(lab, 'authorize', GroupId, `ingress tcp 5432 ${await stack.id(appGroup)}`);
  await lab.wait('1d');
  await expectFailure(stack, described('Application servers'), /DependencyViolation/);

  const [finding] = await guard.alerts('group-still-referenced');
  await stack.shell(printed(finding, 'aws ec2 revoke-security-group-ingress'));
  await stack.apply();

  await expectConverged(lab, stack);
  await guard.expectAllResolved();
});

story('ignore_changes ends the fight between inline rules and a controller', async ({ lab }) => {
  const guard = await deploy(lab);
  const [ssh, nodePort] = ['ingress tcp 22 10.0.0.0/24', 'ingress tcp 30080 10.0.0.0/16'];
  const stack = await lab.stack('old');
  await stack.apply(group(lab, inline(ssh)));
  const id = await stack.id(appGroup);
  const client = lab.ec2('load-balancer-controller', 'elbv2.k8s.aws/v2.8.1');
  for (const _round of [1, 2]) {
    await lab.wait('1h');
    await byHand(lab, 'authorize', id, nodePort, { client });
    await lab.wait('1h');
    await stack.apply();
  }

  const [finding] = await guard.alerts('other-writer-conflict');
  await byHand(lab, 'authorize', id, nodePort, { client });
  watchTraffic(lab, id, [ssh, nodePort]);
  await stack.apply(group(lab, inline(ssh), printed(finding, 'lifecycle {')));

  await expectConverged(lab, stack, ssh, nodePort);
});

story('the printed inline blocks and import keep the rules of a default group that is adopted', async ({ lab }) => {
  const { SecurityGroups } = await lab
    .ec2()
    .describeSecurityGroups({ Filters: [{ Name: 'vpc-id', Values: [lab.vpc] }] });
  const [{ GroupId }] = SecurityGroups;
  await byHand(lab, 'authorize', GroupId, 'ingress tcp 22 10.0.0.0/24', { Description: 'bastion' });
  const before = lab.rulesOf(GroupId);
  const stack = await lab.stack('current');
  const adopted = (...blocks) => resource('aws_default_security_group', 'main', `vpc_id = "${lab.vpc}"`, ...blocks);

  watchTraffic(lab, GroupId, before);

  const [finding] = await checked(lab, stack, adopted(), 'default-group-wiped');
  await checked(lab, stack, adopted(finding.fix[0].code.text) + printed(finding, 'import {'));
  await stack.apply();

  await expectNoDiff(stack);
  expect(lab.rulesOf(GroupId)).toEqual(before);
});

story('name_prefix with create_before_destroy replaces a group that another group names', async ({ lab }) => {
  const stack = await lab.stack('current with the old provider');
  const fromApp = `ingress {\nprotocol = "tcp"\nfrom_port = 5432\nto_port = 5432\nsecurity_groups = [${appGroup}.id]\n}`;
  const db = resource('aws_security_group', 'db', 'name = "db"', `vpc_id = "${lab.vpc}"`, fromApp);
  await stack.apply(group(lab) + db);
  const replaced = group(lab, 'description = "Application servers"') + db;

  const [finding] = await checked(lab, stack, replaced, 'group-still-referenced');
  await stack.apply(replaced.replace('name = "app"\n', printed(finding, 'name_prefix')));

  await expectConverged(lab, stack);
  expect(lab.rulesOf(await stack.id('aws_security_group.db'))).toEqual([
    `ingress tcp 5432 ${await stack.id(appGroup)}`,
  ]);
});
