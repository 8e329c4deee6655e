import { range } from 'es-toolkit';

const refer = (...references: string[]): object => ({ references });

function created(
  module: string,
  type: string,
  name: string,
  index: string | undefined,
  after: object,
  unknown: string[],
): object {
  const address = [module, `${type}.${name}${index ? `["${index}"]` : ''}`].filter(Boolean).join('.');
  const after_unknown = Object.fromEntries(['id', ...unknown].map((attribute) => [attribute, true]));
  const change = { actions: ['create'], before: null, after, after_unknown };
  return { address, module_address: module || undefined, mode: 'managed', type, name, index, change };
}

/**
 * A plan without its source, of new groups in instances of `module.sg`. Their rules pick a peer by
 * `module.sg[each.value.source].id`, in the root module or in another that is handed all of `module.sg`.
 */
export function referringPlan(count: number, isHandedOn: boolean): string {
  const groups = isHandedOn ? ['var.groups'] : ['module.sg'];
  const rule = {
    address: 'aws_security_group_rule.link',
    expressions: {
      security_group_id: refer(...groups, 'each.key'),
      source_security_group_id: refer(...groups, 'each.value.source', 'each.value'),
    },
    for_each_expression: refer('var.links'),
  };
  const sg = {
    module: {
      outputs: { id: { expression: refer('aws_security_group.this.id', 'aws_security_group.this') } },
      resources: [{ address: 'aws_security_group.this', expressions: {} }],
    },
  };
  const rules = { expressions: { groups: refer('module.sg') }, module: { resources: [rule] } };
  const traffic = { type: 'ingress', protocol: 'tcp', from_port: 443, to_port: 443 };
  const ids = ['security_group_id', 'source_security_group_id'];
  return JSON.stringify({
    format_version: '1.2',
    terraform_version: '1.15.5',
    resource_changes: range(count).flatMap((index) => [
      created(`module.sg["g${index}"]`, 'aws_security_group', 'this', undefined, { name: `g${index}` }, []),
      created(isHandedOn ? 'module.rules' : '', 'aws_security_group_rule', 'link', `g${index}`, traffic, ids),
    ]),
    configuration: {
      root_module: isHandedOn ? { module_calls: { sg, rules } } : { module_calls: { sg }, resources: [rule] },
    },
  });
}
