import { expect } from 'vitest';
import { repairable, resource } from '../support/hcl.ts';
import { checked, deploy, expectNoDiff, fixed, printed, reported, slowStory, story } from '../support/story.ts';

/** Made outside Terraform, whose provider would wait ten seconds for each. */
async function gateways(lab) {
  const ec2 = lab.ec2();
  const { VpnGateway } = await ec2.createVpnGateway({ Type: 'ipsec.1' });
  await ec2.attachVpnGateway({ VpnGatewayId: VpnGateway.VpnGatewayId, VpcId: lab.vpc });
  const { CustomerGateway } = await ec2.createCustomerGateway({
    Type: 'ipsec.1',
    BgpAsn: 65000,
    PublicIp: '198.51.100.7',
  });
  return { gateway: VpnGateway.VpnGatewayId, office: CustomerGateway.CustomerGatewayId };
}

for (const [test, toolchain] of [
  [story, 'old'],
  [slowStory, 'current'],
]) {
  test(`a propagation is re-enabled by approval, and ignore_changes keeps it (${toolchain})`, async ({ lab }) => {
    const guard = await deploy(lab, 'auto');
    const { gateway } = await gateways(lab);
    const table = (...lines) =>
      resource('aws_route_table', 'private', `vpc_id = "${lab.vpc}"`, 'propagating_vgws = []', repairable, ...lines);
    const [network, vpn] = [await lab.stack(toolchain, 'network'), await lab.stack(toolchain, 'vpn')];
    await network.apply(table());
    const id = await network.id('aws_route_table.private');
    await vpn.apply(
      resource(
        'aws_vpn_gateway_route_propagation',
        'private',
        `vpn_gateway_id = "${gateway}"`,
        `route_table_id = "${id}"`,
      ),
    );
    await lab.wait('1d');
    await checked(lab, network, table(), 'propagation-two-owners');
    await network.apply();
    expect(lab.gatewaysOf(id)).toEqual([]);

    const [finding] = await guard.alerts('propagation-two-owners');
    // A state does not show that the table sets the argument, so the finding is not certain.
    guard.repaired('proposed');
    await guard.approve();
    expect(lab.gatewaysOf(id)).toEqual([gateway]);
    await network.apply(table(printed(finding, 'lifecycle {')));

    expect(lab.gatewaysOf(id)).toEqual([gateway]);
    await expectNoDiff(network);
    await expectNoDiff(vpn);
    await guard.expectAllResolved();
  });
}

const address = 'aws_vpn_connection.office';
const keys = (first, second) => `tunnel1_preshared_key = "canary_${first}"\ntunnel2_preshared_key = "canary_${second}"`;
const speaking = (version) => `tunnel1_ike_versions = ["${version}"]\ntunnel2_ike_versions = ["${version}"]`;

async function connection(lab) {
  const { gateway, office } = await gateways(lab);
  const ends = [`vpn_gateway_id = "${gateway}"`, `customer_gateway_id = "${office}"`, 'type = "ipsec.1"'];
  return (...lines) => resource('aws_vpn_connection', 'office', ...ends, repairable, ...lines);
}

story('ignore_changes stops old Terraform from rebuilding a VPN whose tunnels it swaps', async ({ lab }) => {
  const guard = await deploy(lab);
  lab.tunnelOrder.firstTunnelHasHigherAddress = true;
  const vpn = await connection(lab);
  const stack = await lab.stack('old');
  await stack.apply(vpn(keys('first', 'second')));
  await lab.wait('1d');
  await checked(lab, stack, stack.config, 'vpn-tunnels-swapped', 'vpn-replaced');
  await stack.apply();
  const rebuilt = await stack.id(address);

  const [finding] = await guard.alerts('vpn-tunnels-swapped', 'vpn-replaced');
  await stack.apply(vpn(keys('first', 'second'), printed(finding, 'lifecycle {')));

  expect(await stack.id(address)).toBe(rebuilt);
  await expectNoDiff(stack);
});

story('`fix` leaves propagation to the standalone resource', async ({ lab }) => {
  const { gateway } = await gateways(lab);
  const stack = await lab.stack('current with the old provider');
  const ends = [`vpn_gateway_id = "${gateway}"`, 'route_table_id = aws_route_table.private.id'];
  await stack.apply(
    resource(
      'aws_route_table',
      'private',
      `vpc_id = "${lab.vpc}"`,
      'propagating_vgws = []',
      'lifecycle { ignore_changes = [tags] }',
    ) + resource('aws_vpn_gateway_route_propagation', 'private', ...ends),
  );
  const writes = lab.records.length;

  await fixed(stack, stack.config);

  expect(stack.config).toContain('ignore_changes = [tags, propagating_vgws]');
  expect(lab.records).toHaveLength(writes);
});

story("`fix` swaps only the crossed keys, in a Git module's inputs, and shows none", async ({ lab }) => {
  const vpn = await connection(lab);
  const stack = await lab.stack('current');
  const passed = [1, 2].map((n) => `tunnel${n}_preshared_key = var.key${n} == "" ? null : var.key${n}`);
  const cidrs = 'tunnel1_inside_cidr = "169.254.40.0/30"\ntunnel2_inside_cidr = "169.254.41.0/30"';
  const source = await stack.module('vpn', `variable "key1" {}\nvariable "key2" {}\n${vpn(...passed, cidrs)}`, 'git');
  const config = (first, second) =>
    `module "vpn" {\nsource = "${source}"\nkey1 = "canary_${first}"\nkey2 = "canary_${second}"\n}\n`;
  await stack.install(config('first', 'second'));
  const writes = lab.records.length;

  const { log } = await fixed(stack, config('second', 'first'));

  expect(log).toContain('is not in the diff');
  expect(log).not.toContain('canary');
  expect(lab.records).toHaveLength(writes);
});

slowStory('importing a VPN again ends a diff that never cleared', async ({ lab }) => {
  const guard = await deploy(lab);
  lab.tunnelOrder.optionsListedInReverse = true;
  const vpn = await connection(lab);
  const stack = await lab.stack('current');
  await stack.apply(vpn(keys('first', 'second')));
  await lab.wait('1d');
  await checked(lab, stack, vpn(keys('first', 'second'), 'tunnel2_dpd_timeout_seconds = 60'), 'vpn-tunnels-swapped');
  await stack.apply();
  await lab.wait('1d');
  await stack.apply();

  const [finding] = await guard.alerts('vpn-tunnels-swapped');
  await stack.write(vpn(keys('second', 'first'), 'tunnel1_dpd_timeout_seconds = 60'));
  await stack.shell(printed(finding, 'terraform state rm'));
  await stack.apply();

  await expectNoDiff(stack);
  expect(lab.tunnelsOf(await stack.id(address))).toEqual(['UP', 'UP']);
  await reported(lab, ['audit']);
});

slowStory('stating the values ends the modifies that follow the removal of an option', async ({ lab }) => {
  const guard = await deploy(lab);
  const vpn = await connection(lab);
  const stack = await lab.stack('current');
  await stack.apply(vpn('tunnel1_ike_versions = ["ikev2"]'));
  for (const _round of [1, 2]) {
    await lab.wait('1d');
    await stack.apply(vpn());
  }

  const [finding] = await guard.alerts('vpn-option-churn');
  await stack.apply(vpn(printed(finding, 'tunnel1_ike_versions')));

  await expectNoDiff(stack);
});

story('a change that took both tunnels down is reverted by approval, one tunnel at a time', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const vpn = await connection(lab);
  const stack = await lab.stack('current');
  await stack.apply(vpn(speaking('ikev2')));
  const id = await stack.id(address);
  await lab.wait('1d');
  await stack.apply(vpn(speaking('ikev1')));
  expect(lab.tunnelsOf(id)).toEqual(['DOWN', 'DOWN']);

  await guard.alerts('vpn-both-tunnels-down');
  guard.repaired('proposed');
  const afterEachWrite = [];
  lab.hooks.afterWrite = () => afterEachWrite.push(lab.tunnelsOf(id).sort());
  await guard.approve();
  await guard.expectAllResolved();

  expect(afterEachWrite).toEqual([
    ['DOWN', 'DOWN'],
    ['DOWN', 'UP'],
  ]);
  expect(lab.tunnelsOf(id)).toEqual(['UP', 'UP']);
  await stack.write(vpn(speaking('ikev2')));
  await expectNoDiff(stack);
});
