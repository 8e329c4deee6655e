import { resource } from './hcl.ts';
import type { Lab } from './lab.ts';

export const table = (lab: Lab, name: string, ...lines: string[]): string =>
  resource('aws_route_table', name, `vpc_id = "${lab.vpc}"`, ...lines);

/** In `aws_route_table.app`. `target` is an argument with its value. */
export const route = (name: string, destination: string, target: string, ...lines: string[]): string =>
  resource(
    'aws_route',
    name,
    'route_table_id = aws_route_table.app.id',
    `destination_cidr_block = "${destination}"`,
    target,
    ...lines,
  );

export const acl = (lab: Lab, ...lines: string[]): string =>
  resource('aws_network_acl', 'app', `vpc_id = "${lab.vpc}"`, ...lines);

const traffic = (port: number): string =>
  `protocol = "tcp"\nfrom_port = ${port}\nto_port = ${port}\ncidr_block = "10.0.0.0/8"`;

export const aclBlock = (number: number, action: string, port: number): string =>
  `ingress {\nrule_no = ${number}\naction = "${action}"\n${traffic(port)}\n}`;

/** An ingress rule for TCP from 10.0.0.0/8. */
export const aclRule = (
  name: string,
  number: number,
  action: string,
  port: number,
  acl = 'aws_network_acl.app.id',
): string =>
  resource(
    'aws_network_acl_rule',
    name,
    `network_acl_id = ${acl}`,
    `rule_number = ${number}`,
    `rule_action = "${action}"`,
    traffic(port),
  );

export const association = (name: string, subnet: string, to: string): string =>
  resource('aws_route_table_association', name, `subnet_id = "${subnet}"`, `route_table_id = aws_route_table.${to}.id`);

/** A subnet and two targets, made outside Terraform, whose provider would wait for each. */
export async function surroundings(lab: Lab) {
  const ec2 = lab.ec2();
  const subnet = (await ec2.createSubnet({ VpcId: lab.vpc, CidrBlock: '10.0.1.0/24' })).Subnet.SubnetId;
  const internet = (await ec2.createInternetGateway({})).InternetGateway.InternetGatewayId;
  const nat = (await ec2.createNatGateway({ SubnetId: subnet, ConnectivityType: 'private' })).NatGateway.NatGatewayId;
  return { subnet, internet, nat, viaInternet: `gateway_id = "${internet}"`, viaNat: `nat_gateway_id = "${nat}"` };
}

/** From now on, after every EC2 write by anyone, `holds` is true. */
export function watch(lab: Lab, holds: () => boolean): void {
  lab.hooks.afterWrite = ({ eventName, requestParameters }) =>
    holds() || lab.faults.push({ eventName, requestParameters });
}
