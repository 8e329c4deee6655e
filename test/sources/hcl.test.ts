// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are HCL templates
import { describe, expect, it } from 'vitest';
import { readCode } from '../../src/sources/hcl/source.ts';
import { unknown } from '../../src/sources/hcl/values.ts';
import { worldOf } from '../../src/sources/terraform/world.ts';
import { folderWith } from './terraform/files.ts';

const sourceOf = async (files, resources = [], variables = {}) =>
  (await readCode(folderWith(files))).beside(worldOf(resources, variables));

describe('an expression', () => {
  const surroundings = `
    variable "given" {}
    variable "other" { default = 1 }
    variable "secret" { sensitive = true }
    locals {
      rules = { b = { port = 2 }, a = { port = 1 } }
      loop  = local.loop
    }
    resource "aws_security_group" "made" { count = 2 }
    resource "aws_security_group" "none" { count = 0 }`;
  const made = [0, 1].map((index) => ({ address: `aws_security_group.made[${index}]`, values: { id: `sg-${index}` } }));

  it.each([
    ['1 + 2 * 3 - -1', 8],
    ['!var.given.on || var.given.size >= 3 && true', true],
    ['"${var.given.size} ${"of"} \\"$${x}\\" "', '3 of "${x}" '],
    ['concat(aws_security_group.none.*.id, aws_security_group.made[*].id, [""])[0]', 'sg-0'],
    ['aws_security_group.made.*.id[1]', 'sg-1'],
    ['aws_security_group.made.1.id', 'sg-1'],
    ['try(aws_security_group.none[0].id, local.rules.c, "neither")', 'neither'],
    ['lookup(local.rules["a"], "cidrs", null)', null],
    ['[for name, rule in local.rules : "${name}${rule.port}" if rule.port > 0]', ['a1', 'b2']],
    ['{ for rule in values(local.rules) : "all" => rule.port... }', { all: [1, 2] }],
    ['merge([{ a = 1 }, { ("b") = 2 }]...)', { a: 1, b: 2 }],
    ['compact(split(",", join(",", ["", "x"])))', ['x']],
    ['[cidrsubnet("10.0.0.0/8", 8, 1), 2][1]', 2],
    ['var.other', unknown],
    ['var.secret', unknown],
    ['local.loop', unknown],
    ['setproduct(range(1000), range(1000), range(1000))', unknown],
    ['timestamp() == "" ? 1 : 2', unknown],
    ['try(file("x").a, "not a guess")', unknown],
    ['"%{ if true }a%{ endif }"', unknown],
  ])('%s', async (expression, value) => {
    const files = { 'main.tf': `${surroundings}\nresource "x" "y" {\n  value = ${expression}\n}` };
    const source = await sourceOf(files, made, { given: { on: true, size: 3 }, secret: 'x' });
    expect(source.argumentAt('x.y', 'value')).toEqual(value);
  });
});

it("passes values through modules' instances, outputs and optional attributes", async () => {
  const source = await sourceOf({
    'main.tf': `
      module "tier" {
        source   = "./tier"
        for_each = { web = null, db = "web" }
        settings = { name = each.key, from = each.value == null ? null : module.tier[each.value].name }
      }`,
    'tier/main.tf': `
      variable "settings" { type = object({ name = string, from = optional(string, "anyone"), port = optional(number) }) }
      output "name" { value = upper(var.settings.name) }
      resource "x" "y" { value = [var.settings.from, var.settings.port] }`,
  });
  expect(source.argumentAt('module.tier["web"].x.y', 'value')).toEqual(['anyone', null]);
  expect(source.argumentAt('module.tier["db"].x.y', 'value')).toEqual(['WEB', null]);
  expect(['module.tier["db"].x.y', 'module.tier["old"].x.y', 'module.tier["db"].x.z'].map(source.declares)).toEqual([
    true,
    false,
    false,
  ]);
});

const dynamic = (over) => `dynamic "ingress" {\nfor_each = ${over}\ncontent { from_port = ingress.value }\n}`;

it.each([
  ['ingress {}', 'inline'],
  ['ingress = []', 'inline'],
  [dynamic('[80]'), 'inline'],
  [dynamic('[]'), 'emptied'],
  [dynamic('var.ports'), undefined],
  ['egress {}', 'absent'],
  ['ingress {}\nlifecycle { ignore_changes = [tags, ingress] }', 'ignored'],
  ['ingress {}\nlifecycle { ignore_changes = all }', 'ignored'],
  ['ingress {}\nlifecycle { ignore_changes = [egress, tags["ingress"]] }', 'inline'],
])('a group with %j has its ingress %s', async (body, listing) => {
  const source = await sourceOf({ 'main.tf': `variable "ports" {}\nresource "aws_security_group" "a" {\n${body}\n}` });
  expect(source.listingOf('aws_security_group.a', 'ingress')).toBe(listing);
});

it('merges an override file', async () => {
  const source = await sourceOf({
    'a_override.tf': 'resource "x" "y" {\nport = 2\nlifecycle { create_before_destroy = true }\n}',
    'main.tf': 'resource "x" "y" {\nport = 1\nname = "a"\n}',
  });
  expect([source.argumentAt('x.y', 'port'), source.argumentAt('x.y', 'name'), source.createsFirst('x.y')]).toEqual([
    2,
    'a',
    true,
  ]);
});

it("places a resource of an installed module at the user's own call", async () => {
  const source = await sourceOf({
    'main.tf': '\nmodule "sg" { source = "acme/sg/aws" }',
    '.terraform/modules/modules.json': { Modules: [{ Key: 'sg', Dir: '.terraform/modules/sg' }] },
    '.terraform/modules/sg/main.tf': 'module "inner" { source = "./inner" }',
    '.terraform/modules/sg/inner/rules.tf': '\n\nresource "x" "y" {}',
  });
  expect(source.placeOf('module.sg.module.inner.x.y[0]')).toEqual({
    file: `${source.folder}/main.tf`,
    line: 2,
    installed: { file: `${source.folder}/.terraform/modules/sg/inner/rules.tf`, line: 3 },
  });
});

it('lists what it cannot read, quotes none of it, and does not take it for absent', async () => {
  const code = await readCode(
    folderWith({
      'main.tf': 'module "far" { source = "acme/far/aws" }\nmodule "self" { source = "./" }',
      'vpn.tf': '\nresource "aws_vpn_connection" "a" {\n  tunnel1_preshared_key = "canary\n',
      'made.tf.json': '{}',
    }),
  );
  expect(code.notChecked.map(({ what, fails }) => [what.replace(/.*\//, ''), fails])).toEqual([
    ['made.tf.json', undefined],
    ['vpn.tf', true],
    ['the source of module.far', undefined],
    ['the source of module.self', undefined],
  ]);
  expect(JSON.stringify(code.notChecked)).not.toContain('canary');
  expect(['aws_vpn_connection.a', 'module.far.x.y'].map(code.has)).toEqual([undefined, undefined]);
});

it('never evaluates a pre-shared key', async () => {
  const source = await sourceOf({
    'main.tf': 'resource "aws_vpn_connection" "a" { tunnel1_preshared_key = "canary" }',
  });
  expect(source.argumentAt('aws_vpn_connection.a', 'tunnel1_preshared_key')).toBeTypeOf('symbol');
});
