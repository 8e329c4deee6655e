import { toAclRule } from '../../src/families/acl/acl-rule.ts';
import { toAssociation } from '../../src/families/association/index.ts';
import { toRoute } from '../../src/families/route/route.ts';
import { call, declared, stateInfo, terraform } from './story.ts';

export const [tableId, aclId, subnetId] = ['rtb-0a1', 'acl-0a1', 'subnet-0a1'];

/** `route('0.0.0.0/0 igw-01')`, or without the target for a delete. */
export const route = (text, argument?) => toRoute(tableId, text.split(' ')[0], text.split(' ')[1], argument);
export const [viaInternet, viaNat] = ['igw-01', 'nat-01'].map((target) => route(`0.0.0.0/0 ${target}`));
const local = route('10.0.0.0/16 local');

/** `aclRule('100 allow 443')` is for ingress of TCP from 10.0.0.0/8. A delete has only the number. */
export function aclRule(text, more = {}) {
  const [number, action, port] = text.split(' ');
  const ports = [Number(port), Number(port)];
  return toAclRule(aclId, {
    isEgress: false,
    number: Number(number),
    action,
    protocol: 'tcp',
    network: '10.0.0.0/8',
    ports,
    ...more,
  });
}

export const association = (table?, id?) => toAssociation(subnetId, table, id);

const slotCall =
  (action) =>
  (entry, at = 0, more = {}) =>
    call(action, { resource: entry.parent, entry, at, ...more });
export const [createRoute, deleteRoute] = ['add-route', 'remove-route'].map(slotCall);
export const [createAclRule, deleteAclRule] = ['add-acl-rule', 'remove-acl-rule'].map(slotCall);
export const associate = slotCall('associate');

const claim =
  (kind, type) =>
  (name, entry, more = {}) =>
    declared(kind, `${type}.${name}`, { resource: entry.parent, entries: [entry], ...more });
export const routeResource = claim('route', 'aws_route');
export const aclRuleResource = claim('acl-rule', 'aws_network_acl_rule');
export const associationResource = claim('association', 'aws_route_table_association');

export const routeTable = (entries = [], inline = [], address = 'aws_route_table.app') =>
  declared('table', address, { resource: tableId, entries, inline });
export const networkAcl = (entries = [], inline = [], address = 'aws_network_acl.app') =>
  declared('acl', address, { resource: aclId, entries, inline });

export const liveRoutes = (routes, more = {}) => ({
  tables: [
    { id: tableId, vpc: 'vpc-1', main: false, tags: {}, propagatingGateways: [], routes: [local, ...routes], ...more },
  ],
});
export const liveAcl = (entries, more = {}) => ({
  acls: [{ id: aclId, isDefault: false, tags: {}, subnets: [subnetId], entries, ...more }],
});
export const liveSubnet = (...associations) => ({ subnets: [{ id: subnetId, associations }] });

const before541 = { flavour: 'terraform', version: '1.9.5', provider: '5.30.0' };
export const older = { state: stateInfo('main.tfstate', before541) };
export const otherStack = { state: stateInfo('other.tfstate') };
export const byOther = { by: terraform('ci-other') };
