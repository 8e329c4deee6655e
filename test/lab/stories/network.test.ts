import { expect } from 'vitest';
import { resource } from '../support/hcl.ts';
import { acl, aclBlock, aclRule, association, route, surroundings, table, watch } from '../support/network.ts';
import { checked, deploy, expectFailure, expectNoDiff, fixed, reported, slowStory, story } from '../support/story.ts';

const quick = 'current with the old provider';
const [everywhere, office] = ['0.0.0.0/0', '192.168.0.0/16'];
const filtering = (lab, name, Values) => ({
  Filters: [
    { Name: 'vpc-id', Values: [lab.vpc] },
    { Name: name, Values },
  ],
});

async function applied(lab, config, toolchain = quick) {
  const stack = await lab.stack(toolchain);
  await stack.apply(config);
  await lab.wait('1d');
  return stack;
}

story('the current provider refuses a hand-made route itself, `why` says so, and `fix` imports it', async ({ lab }) => {
  const { internet, viaInternet } = await surroundings(lab);
  const stack = await lab.stack('current');
  await stack.apply(table(lab, 'app'));
  const id = await stack.id('aws_route_table.app');
  await lab.ec2().createRoute({ RouteTableId: id, DestinationCidrBlock: everywhere, GatewayId: internet });
  const writes = lab.records.length;
  await stack.write(table(lab, 'app') + route('out', everywhere, viaInternet));

  const { log } = await stack.tryShell('terraform apply -auto-approve 2>&1 | tfmedic why -');
  expect(log).toContain('route-exists-outside-state');
  await fixed(stack, stack.config);

  expect(lab.records.slice(writes)).toEqual([]);
});

story('routes whose list has shifted, or that are inline and standalone, are mended without a gap', async ({ lab }) => {
  const { nat, viaNat, viaInternet, internet } = await surroundings(lab);
  const listed = (...list) =>
    route('listed', `\${${JSON.stringify(list)}[count.index]}`, viaNat, `count = ${list.length}`);
  const stack = await applied(lab, table(lab, 'app') + listed('172.16.0.0/16', office));
  const id = await stack.id('aws_route_table.app');
  watch(lab, () => lab.routesOf(id).includes(`${office} ${nat}`));

  await checked(lab, stack, table(lab, 'app') + listed(office), 'route-address-shift');
  await fixed(stack, stack.config);
  expect(lab.routesOf(id)).toEqual([`${office} ${nat}`]);

  const inline = table(lab, 'app', `route {\ncidr_block = "${everywhere}"\n${viaInternet}\n}`);
  await checked(lab, stack, stack.config.replace(table(lab, 'app'), inline), 'inline-vs-standalone');
  await fixed(stack, stack.config);
  expect(lab.routesOf(id)).toEqual([`${everywhere} ${internet}`, `${office} ${nat}`]);
});

slowStory('a route is repointed only with --accept-risk, and a NAT gateway gets its own argument', async ({ lab }) => {
  const { nat, internet, viaNat } = await surroundings(lab);
  const stack = await applied(lab, table(lab, 'app'), 'current');
  const id = await stack.id('aws_route_table.app');
  await lab.ec2().createRoute({ RouteTableId: id, DestinationCidrBlock: everywhere, GatewayId: internet });
  watch(lab, () => lab.routesOf(id).some((one) => one.startsWith(everywhere)));
  await expectFailure(stack, table(lab, 'app') + route('out', everywhere, viaNat), /RouteAlreadyExists/);

  expect(await stack.fix('--write')).toMatchObject({
    status: 1,
    stdout: '',
    log: expect.stringContaining('another way'),
  });
  await fixed(stack, stack.config, '--accept-risk');
  await fixed(stack, stack.config + route('office', office, `gateway_id = "${nat}"`));

  expect(stack.config).not.toMatch(/\bgateway_id/);
  expect(lab.routesOf(id)).toEqual([`${everywhere} ${nat}`, `${office} ${nat}`]);
  await lab.ec2().deleteNatGateway({ NatGatewayId: nat });
  await expectNoDiff(stack);
  await reported(lab, ['audit'], 'route-blackhole');
});

story('the guard hears a route go that an old provider gave two owners', async ({ lab }) => {
  const guard = await deploy(lab);
  const { nat, viaNat } = await surroundings(lab);
  const stack = await applied(lab, table(lab, 'app') + route('out', everywhere, viaNat), 'old');
  const id = await stack.id('aws_route_table.app');
  const other = await lab.stack('old', 'other');
  await other.apply(route('out', everywhere, viaNat).replace('aws_route_table.app.id', `"${id}"`));
  await lab.wait('1d');
  await other.apply('');
  expect(lab.routesOf(id)).toEqual([]);
  await lab.wait('10m');

  await guard.alerts('route-declared-twice');
  await stack.apply();

  expect(lab.routesOf(id)).toEqual([`${everywhere} ${nat}`]);
  await guard.expectAllResolved();
});

story('a subnet changes its table in one call, and keeps it through a rename', async ({ lab }) => {
  const { subnet } = await surroundings(lab);
  const tables = table(lab, 'app') + table(lab, 'egress');
  const stack = await applied(lab, tables + association('app', subnet, 'app'));
  watch(lab, () => lab.tableOf(subnet) !== undefined);
  await checked(lab, stack, stack.config + association('egress', subnet, 'egress'), 'subnet-already-associated');
  await expectFailure(stack, undefined, /Resource.AlreadyAssociated/);

  await fixed(stack, stack.config, '--accept-risk');
  expect(lab.tableOf(subnet)).toBe(await stack.id('aws_route_table.egress'));

  const writes = lab.records.length;
  await fixed(stack, tables + association('renamed', subnet, 'egress'));
  expect(lab.records.slice(writes)).toEqual([]);
});

story('an ACL rule takes a free number, and leaves the deny that has its own', async ({ lab }) => {
  const stack = await applied(lab, acl(lab) + aclRule('ssh', 100, 'deny', 22) + aclRule('web', 101, 'allow', 80));
  const id = await stack.id('aws_network_acl.app');
  const before = lab.aclRulesOf(id);
  watch(lab, () => before.every((one) => lab.aclRulesOf(id).includes(one)));
  await checked(lab, stack, stack.config + aclRule('https', 100, 'allow', 443), 'acl-number-taken');

  await fixed(stack, stack.config);

  expect(lab.aclRulesOf(id)).toEqual([...before, 'ingress 102 allow 6 443 10.0.0.0/8']);
});

slowStory('inline ACL rules become standalone ones with no call', async ({ lab }) => {
  const stack = await applied(
    lab,
    acl(lab, aclBlock(100, 'deny', 22)) + aclRule('https', 110, 'allow', 443),
    'current',
  );
  const writes = lab.records.length;
  await checked(lab, stack, stack.config, 'inline-vs-standalone');

  await fixed(stack, stack.config);

  expect(lab.records.slice(writes)).toEqual([]);
});

for (const [test, toolchain] of [
  [story, 'current'],
  [slowStory, 'tofu'],
]) {
  test(`a default table and ACL are adopted with what they hold (${toolchain})`, async ({ lab }) => {
    const { internet } = await surroundings(lab);
    const [{ RouteTableId }] = (await lab.ec2().describeRouteTables(filtering(lab, 'association.main', ['true'])))
      .RouteTables;
    const [{ NetworkAclId }] = (await lab.ec2().describeNetworkAcls(filtering(lab, 'default', ['true']))).NetworkAcls;
    await lab.ec2().createRoute({ RouteTableId, DestinationCidrBlock: everywhere, GatewayId: internet });
    const stack = await lab.stack(toolchain);
    const rules = lab.aclRulesOf(NetworkAclId);
    expect(rules).toHaveLength(2);
    watch(lab, () => lab.routesOf(RouteTableId).length === 1 && `${lab.aclRulesOf(NetworkAclId)}` === `${rules}`);
    const config =
      resource('aws_default_route_table', 'main', `default_route_table_id = "${RouteTableId}"`) +
      resource(
        'aws_default_network_acl',
        'main',
        `default_network_acl_id = "${NetworkAclId}"`,
        'lifecycle { ignore_changes = [subnet_ids] }',
      );
    await checked(lab, stack, config, 'default-table-wiped', 'default-acl-wiped');

    await fixed(stack, config, '--accept-risk');

    await reported(lab, ['audit']);
  });
}

slowStory('an inline ACL edit that the provider refuses has cut traffic, and `why` says both', async ({ lab }) => {
  const stack = await lab.stack('current');
  await stack.apply(acl(lab, aclBlock(100, 'allow', 443)));
  await stack.plan(stack.config.replace('"tcp"', '"-1"'));

  const { stdout } = await stack.tryShell('terraform apply plan.bin 2>&1 | tfmedic why - --plan plan.json');

  expect(lab.aclRulesOf(await stack.id('aws_network_acl.app'))).toEqual([]);
  expect(stdout).toMatch(/revoked-not-restored.*value-normalised-by-aws/s);
  expect((await stack.tryShell('terraform apply -auto-approve 2>&1 | tfmedic why -')).stdout).toContain(
    'value-normalised-by-aws',
  );
});

slowStory('a misplaced inline target is a diff with no call, and the source shows its mend', async ({ lab }) => {
  const { nat } = await surroundings(lab);
  const stack = await applied(
    lab,
    table(lab, 'app', `route {\ncidr_block = "${office}"\ngateway_id = "${nat}"\n}`),
    'current',
  );
  const writes = lab.records.length;
  await stack.apply();
  expect((await stack.terraform('plan', '-detailed-exitcode')).status).toBe(2);

  await fixed(stack, stack.config);

  expect(lab.records.slice(writes)).toEqual([]);
  const diagnose = ['diagnose', await lab.saveEvents()];
  expect(await reported(lab, diagnose, 'value-normalised-by-aws')).toMatchObject([{ confidence: 'likely' }]);
  await reported(lab, [...diagnose, '--terraform-dir', stack.folder]);
});
