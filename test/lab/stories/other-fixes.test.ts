import { expect } from 'vitest';
import { appGroup, group, resource } from '../support/hcl.ts';
import { stateBucket } from '../support/stack.ts';
import {
  checked,
  expectConverged,
  expectFailure,
  expectNoDiff,
  fixed,
  printed,
  reported,
  slowStory,
  story,
} from '../support/story.ts';

async function diagnosed(lab, cause) {
  await lab.wait('1h');
  return reported(lab, ['diagnose', await lab.saveEvents()], cause);
}

const vpnGateway = async (lab) => (await lab.ec2().createVpnGateway({ Type: 'ipsec.1' })).VpnGateway.VpnGatewayId;
const subnet = async (lab) =>
  (await lab.ec2().createSubnet({ VpcId: lab.vpc, CidrBlock: '10.0.1.0/24' })).Subnet.SubnetId;

const office = (address, ...lines) =>
  resource(
    'aws_customer_gateway',
    'office',
    'bgp_asn = 65000',
    `ip_address = "${address}"`,
    'type = "ipsec.1"',
    ...lines,
  );
const connection = (gateway, ...lines) =>
  resource(
    'aws_vpn_connection',
    'office',
    `vpn_gateway_id = "${gateway}"`,
    'customer_gateway_id = aws_customer_gateway.office.id',
    'type = "ipsec.1"',
    ...lines,
  );

slowStory('prevent_destroy stops the next replacement of a connection', async ({ lab }) => {
  const [stack, gateway] = [await lab.stack('old'), await vpnGateway(lab)];
  const config = (...lines) => office('198.51.100.7') + connection(gateway, ...lines);
  await stack.apply(config());
  await lab.wait('1d');
  await stack.apply(config('static_routes_only = true'));

  const [finding] = await diagnosed(lab, 'vpn-replaced');
  await expectFailure(stack, config('static_routes_only = false', printed(finding, 'lifecycle {')), /prevent_destroy/);

  await stack.write(config('static_routes_only = true', printed(finding, 'lifecycle {')));
  await expectNoDiff(stack);
});

story('`fix` keeps the ASN whose omission would replace a gateway for ever', async ({ lab }) => {
  const [stack, gateway] = [await lab.stack('current'), await vpnGateway(lab)];
  await stack.apply(office('198.51.100.7') + connection(gateway));
  const writes = lab.records.length;

  await fixed(stack, stack.config.replace('bgp_asn = 65000\n', ''));

  expect(lab.records).toHaveLength(writes);
});

slowStory('create_before_destroy replaces a customer gateway that is in use', async ({ lab }) => {
  const [stack, gateway] = [await lab.stack('current'), await vpnGateway(lab)];
  await stack.apply(office('198.51.100.7') + connection(gateway));
  const id = await stack.id('aws_vpn_connection.office');

  const [finding] = await checked(lab, stack, office('198.51.100.8') + connection(gateway), 'customer-gateway-in-use');
  await stack.apply(office('198.51.100.8', printed(finding, 'lifecycle {\n  create_before')) + connection(gateway));

  await expectNoDiff(stack);
  expect(await stack.id('aws_vpn_connection.office')).toBe(id);
});

slowStory('ignore_changes keeps a gateway, and a moved block its connection', async ({ lab }) => {
  const [stack, gateway] = [await lab.stack('current'), await vpnGateway(lab)];
  await stack.apply(office('198.51.100.7') + connection(gateway));
  const writes = lab.records.length;

  const [kept] = await checked(lab, stack, office('198.51.100.8') + connection(gateway), 'customer-gateway-in-use');
  const renamed =
    office('198.51.100.8', printed(kept, 'lifecycle {\n  ignore')) + connection(gateway).replace('"office"', '"depot"');
  const [moved] = await checked(lab, stack, renamed, 'vpn-replaced');
  await stack.apply(renamed + printed(moved, 'moved {'));

  await expectNoDiff(stack);
  expect(lab.records).toHaveLength(writes);
});

slowStory("the attachment's id orders a propagation after it", async ({ lab }) => {
  const [stack, gateway] = [await lab.stack('old'), await vpnGateway(lab)];
  const propagation = (line) =>
    resource('aws_route_table', 'private', `vpc_id = "${lab.vpc}"`) +
    resource('aws_vpn_gateway_route_propagation', 'private', line, 'route_table_id = aws_route_table.private.id');
  await expectFailure(stack, propagation(`vpn_gateway_id = "${gateway}"`), /NotAttached/);

  const [finding] = await diagnosed(lab, 'gateway-not-attached');
  const attachment = resource(
    'aws_vpn_gateway_attachment',
    'this',
    `vpc_id = "${lab.vpc}"`,
    `vpn_gateway_id = "${gateway}"`,
  );
  await stack.apply(attachment + propagation(printed(finding, 'vpn_gateway_id')));

  await expectNoDiff(stack);
  expect(lab.gatewaysOf(await stack.id('aws_route_table.private'))).toEqual([gateway]);
});

slowStory('vpc_security_group_ids keeps an instance that each plan would replace', async ({ lab }) => {
  const [stack, subnetId] = [await lab.stack('current'), await subnet(lab)];
  const { ImageId } = await lab.ec2().registerImage({ Name: 'app', RootDeviceName: '/dev/sda1' });
  const config = (line) =>
    group(lab) +
    resource(
      'aws_instance',
      'app',
      `ami = "${ImageId}"`,
      'instance_type = "t3.micro"',
      `subnet_id = "${subnetId}"`,
      line,
    );
  await stack.apply(config(`security_groups = [${appGroup}.id]`));
  const id = await stack.id('aws_instance.app');

  await fixed(stack, stack.config);

  expect(stack.config).toContain(`vpc_security_group_ids = [${appGroup}.id]`);
  expect(await stack.id('aws_instance.app')).toBe(id);
});

slowStory('the printed command deletes the leaked interface that holds a group', async ({ lab }) => {
  const stack = await lab.stack('old');
  await stack.apply(group(lab, 'timeouts {\ndelete = "2s"\n}'));
  await lab.ec2().createNetworkInterface({ SubnetId: await subnet(lab), Groups: [await stack.id(appGroup)] });
  await expectFailure(stack, 'locals {}', /DependencyViolation/);

  const [finding] = await diagnosed(lab, 'group-held-by-interface');
  await stack.shell(printed(finding, 'aws ec2 delete-network-interface'));
  await stack.apply();

  await expectNoDiff(stack);
});

slowStory('the printed commands import a rule that a shared id has lost', async ({ lab }) => {
  const stack = await lab.stack('old');
  const peers = [];
  for (const GroupName of ['a', 'b'])
    peers.push((await lab.ec2().createSecurityGroup({ GroupName, Description: 'peer', VpcId: lab.vpc })).GroupId);
  const common = [
    `security_group_id = ${appGroup}.id`,
    'type = "ingress"',
    'protocol = "tcp"',
    'from_port = 80',
    'to_port = 80',
  ];
  const rules = peers.map((peer, index) =>
    resource('aws_security_group_rule', `from_${index}`, ...common, `source_security_group_id = "${peer}"`),
  );
  await stack.apply(group(lab) + rules.join(''));
  // No provider at hand is old enough to do this itself.
  const state = JSON.parse(await stack.stateText());
  const [first, second] = state.resources.filter(({ type }) => type === 'aws_security_group_rule');
  second.instances = first.instances;
  await lab.s3.putObject({ Bucket: stateBucket, Key: 'main.tfstate', Body: JSON.stringify(state) });

  const [finding] = await reported(lab, ['audit'], 'rule-id-collision');
  await stack.shell(printed(finding, 'terraform state rm'));

  await expectConverged(lab, stack, ...peers.map((peer) => `ingress tcp 80 ${peer}`));
});
