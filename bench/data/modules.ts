import { range } from 'es-toolkit';

const module = `
variable "name" {}
variable "clients" {}
locals { id = concat(aws_security_group.this[*].id, [""])[0] }
resource "aws_security_group" "this" {
  count = 1
  name  = var.name
}
resource "aws_security_group_rule" "client" {
  count                    = length(var.clients)
  security_group_id        = local.id
  source_security_group_id = var.clients[count.index]
  type                     = "ingress"
  protocol                 = "tcp"
  from_port                = 443
  to_port                  = 443
}
output "id" { value = local.id }
`;

const root = `
variable "tiers" {}
module "tier" {
  source   = "./tier"
  for_each = var.tiers
  name     = each.key
  clients  = [for name in each.value : module.tier[name].id]
}
`;

function created(tier: string, type: string, name: string, index: number, after: object, unknown: string[]): object {
  const module_address = `module.tier["${tier}"]`;
  const after_unknown = Object.fromEntries(['id', ...unknown].map((attribute) => [attribute, true]));
  const head = { address: `${module_address}.${type}.${name}[${index}]`, module_address, mode: 'managed' };
  return { ...head, type, name, index, change: { actions: ['create'], before: null, after, after_unknown } };
}

/** New groups in instances of one module, whose ids only the source resolves. One in a hundred has a client twice. */
export function modulesOf(count: number): { plan: string; files: Record<string, string>; expected: string[] } {
  const isTroubled = (index: number): boolean => index % 100 === 0;
  const clientsOf = (index: number): string[] =>
    [1, 2, 3, isTroubled(index) ? 1 : 4].map((step) => `t${(index + step) % count}`);
  const traffic = { type: 'ingress', protocol: 'tcp', from_port: 443, to_port: 443 };
  const ids = ['security_group_id', 'source_security_group_id'];
  const plan = {
    format_version: '1.2',
    terraform_version: '1.15.5',
    variables: { tiers: { value: Object.fromEntries(range(count).map((index) => [`t${index}`, clientsOf(index)])) } },
    resource_changes: range(count).flatMap((index) => [
      created(`t${index}`, 'aws_security_group', 'this', 0, { name: `t${index}` }, []),
      ...range(4).map((rule) => created(`t${index}`, 'aws_security_group_rule', 'client', rule, traffic, ids)),
    ]),
  };
  return {
    plan: JSON.stringify(plan),
    files: { 'main.tf': root, 'tier/main.tf': module },
    expected: range(count)
      .filter(isTroubled)
      .map((index) => `rule-declared-twice module.tier["t${index}"].aws_security_group.this[0]`),
  };
}
