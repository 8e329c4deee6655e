import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { appGroup, atoms, byHand, group, inline, perRule, resource, rule } from '../support/hcl.ts';
import { succeeded } from '../support/run.ts';
import {
  checked,
  expectNoDiff,
  fixed,
  groupsNamed,
  printed,
  reported,
  slowStory,
  story,
  watchTraffic,
} from '../support/story.ts';

const [a, b, c] = ['10.1.0.0/16', '10.2.0.0/16', '10.3.0.0/16'];
const https = (...peers) => `ingress tcp 443 ${peers.join(' ')}`;
const quick = 'current with the old provider';

const perWorkspace = 'name = join("-", ["app", terraform.workspace])';

const firewall = (lab) => `
  variable "name" {}
  variable "rules" {}
  variable "description" { default = "Managed by Terraform" }
  resource "aws_security_group" "this" {
    name        = var.name
    description = var.description
    vpc_id      = "${lab.vpc}"
  }
  resource "aws_security_group_rule" "this" {
    count             = length(var.rules)
    security_group_id = aws_security_group.this.id
    type              = "ingress"
    protocol          = lookup(var.rules[count.index], "protocol", "tcp")
    from_port         = 443
    to_port           = 443
    cidr_blocks       = var.rules[count.index].peers
  }
  output "id" { value = aws_security_group.this.id }
`;

const peers = (...cidrs) => `{ peers = ${JSON.stringify(cidrs)} }`;

/** A stack that has applied one call of the module, whose live rules are watched from then on. */
async function calling(lab, kind, ...rules) {
  const stack = await lab.stack(quick);
  const source = await stack.module('firewall', firewall(lab), kind);
  const call = (rules, name = 'app', ...lines) =>
    `module "${name}" {\nsource = "${source}"\nname = "app"\nrules = [${rules.join(', ')}]\n${lines.join('\n')}\n}\n`;
  await stack.install(call(rules));
  const [id] = await groupsNamed(lab, 'app');
  await lab.wait('1d');
  watchTraffic(lab, id, lab.rulesOf(id), [https(a, b, c)]);
  return { stack, call, id };
}

/** Runs each command of a finding's fix, adds its blocks, and applies. Commands after the apply come last. */
async function playAsPrinted(stack, { fix }) {
  const code = fix.filter((step) => step.code);
  const later = code.filter(({ text }) => text.startsWith('After the apply'));
  for (const step of code.filter((one) => one.code.language === 'shell' && !later.includes(one)))
    await stack.shell(step.code.text);
  await stack.apply(
    stack.config + code.map((one) => (one.code.language === 'hcl' ? `${one.code.text}\n` : '')).join(''),
  );
  for (const step of later) await stack.shell(step.code.text);
  await expectNoDiff(stack);
}

story('a renamed module is installed and moved with one block', async ({ lab }) => {
  const { stack, call } = await calling(lab, 'git', peers(a));
  const writes = lab.records.length;

  const { stdout } = await fixed(stack, call([peers(a)], 'web'));

  expect(stdout.match(/moved \{/g)).toHaveLength(1);
  expect(lab.records).toHaveLength(writes);
});

story("a Git module's input is put back in order, and a hand-made rule is imported into it", async ({ lab }) => {
  const { stack, call, id } = await calling(lab, 'git', peers(a));

  await fixed(stack, call([peers(b), peers(a)]));
  expect(stack.config).toBe(call([peers(a), peers(b)]));

  await byHand(lab, 'authorize', id, https(c));
  await fixed(stack, call([peers(a), peers(b), peers(c)]));
  expect(lab.rulesOf(id)).toEqual(atoms(https(a, b, c)));
});

story("a description is kept through a Git module's input", async ({ lab }) => {
  const { stack, call, id } = await calling(lab, 'git', peers(a));
  const { GroupId } = await lab.ec2().createSecurityGroup({ GroupName: 'db', Description: 'db', VpcId: lab.vpc });
  await byHand(lab, 'authorize', GroupId, `ingress tcp 5432 ${id}`);
  const writes = lab.records.length;

  await fixed(stack, call([peers(a)], 'app', 'description = "Servers"'));

  expect(lab.records).toHaveLength(writes);
});

story('a hand-made peer is adopted in a local module that is called twice', async ({ lab }) => {
  const { stack, call, id } = await calling(lab, 'local', peers(a));
  const second = call([peers(c)], 'db').replace('name = "app"', 'name = "db"');
  await stack.install(stack.config + second);
  await byHand(lab, 'authorize', id, https(b));
  const writes = lab.records.length;

  await fixed(stack, call([peers(a, b)]) + second);

  expect(lab.records).toHaveLength(writes);
});

story('in a Git module, the printed commands adopt a peer, shift a list and change a protocol', async ({ lab }) => {
  const { stack, call, id } = await calling(lab, 'git', peers(c), peers(a));
  const play = async (rules, cause) => {
    await playAsPrinted(stack, (await checked(lab, stack, call(rules), cause))[0]);
  };
  await byHand(lab, 'authorize', id, https(b));
  await play([peers(c), peers(a, b)], 'rule-exists-outside-state');

  watchTraffic(lab, id, [https(a, b)]);
  await stack.write(call([peers(a, b)]));
  expect(await stack.fix('--write')).toMatchObject({ status: 1, log: expect.stringContaining('terraform state mv') });
  await play([peers(a, b)], 'rule-address-shift');
  expect(lab.rulesOf(id)).toEqual(atoms(https(a, b)));

  watchTraffic(lab, id, [], [`ingress udp 443 ${a} ${b}`]);
  await play([peers(a, b).replace('{', '{ protocol = "udp",')], 'revoke-wrong-protocol');
  expect(lab.rulesOf(id)).toEqual(atoms(`ingress udp 443 ${a} ${b}`));
});

story('an import that is written in one workspace takes nothing in another, even one made later', async ({ lab }) => {
  const stack = await lab.stack('tofu');
  const named = group(lab).replace('name = "app"', 'name = terraform.workspace');
  succeeded(await stack.terraform('workspace', 'new', 'production'));
  await stack.apply(named);
  const [id] = await groupsNamed(lab, 'production');
  await byHand(lab, 'authorize', id, https(a));
  watchTraffic(lab, id, [https(a)]);

  await fixed(stack, named + perRule('https', https(a)));
  succeeded(await stack.terraform('workspace', 'new', 'staging'));
  await stack.apply();

  expect((await groupsNamed(lab, 'production', 'staging')).map(lab.rulesOf)).toEqual([[https(a)], [https(a)]]);
  await expectNoDiff(stack);
});

story(
  'an edit that reshapes every workspace waits for --accept-risk, and cuts nothing in the other',
  async ({ lab }) => {
    const stack = await lab.stack(quick);
    const named = group(lab).replace('name = "app"', perWorkspace);
    await stack.apply(named + rule('https', https(a)));
    succeeded(await stack.terraform('workspace', 'new', 'production'));
    await stack.apply();
    const [other, id] = await groupsNamed(lab, 'app-default', 'app-production');
    await byHand(lab, 'authorize', id, https(b));
    await stack.write(named + rule('https', https(a, b)));

    expect(await stack.fix('--write')).toMatchObject({ status: 1, log: expect.stringContaining('check in default') });
    await fixed(stack, stack.config, '--accept-risk');

    watchTraffic(lab, other, [https(a)], [https(b)]);
    succeeded(await stack.terraform('workspace', 'select', 'default'));
    await stack.tryApply();
    expect(lab.rulesOf(id)).toEqual(atoms(https(a, b)));
  },
);

story("a person's group is imported with its rules, and what inline blocks would revoke is a risk", async ({ lab }) => {
  const { GroupId } = await lab.ec2().createSecurityGroup({ GroupName: 'app', Description: 'By hand', VpcId: lab.vpc });
  await byHand(lab, 'authorize', GroupId, https(a, b));
  const stack = await lab.stack('current');
  watchTraffic(lab, GroupId, lab.rulesOf(GroupId));

  await stack.write(group(lab, inline(https(a))));
  expect(await stack.fix('--write')).toMatchObject({
    status: 1,
    log: expect.stringMatching(/Risk: The apply revokes ingress tcp 443 from 10.2/),
  });

  await fixed(stack, group(lab) + perRule('https', https(a)) + rule('out', 'egress -1 - 0.0.0.0/0'));
  expect(await stack.id(appGroup)).toBe(GroupId);
});

story('a renamed group is moved with its renamed rule', async ({ lab }) => {
  const stack = await lab.stack(quick);
  await stack.apply(group(lab) + rule('tls', https(a)));
  const writes = lab.records.length;

  await fixed(stack, (group(lab) + rule('https', https(a))).replaceAll(/(aws_security_group(" "|\.))app/g, '$1web'));

  expect(lab.records).toHaveLength(writes);
});

story("an audit's resource for an undeclared rule serves a second workspace too", async ({ lab }) => {
  const stack = await lab.stack(quick);
  await stack.apply(group(lab).replace('name = "app"', perWorkspace) + rule('https', https(a)));
  const id = await stack.id(appGroup);
  await byHand(lab, 'authorize', id, `ingress tcp 22 ${b} ${id}`);
  watchTraffic(lab, id, lab.rulesOf(id));

  const [finding] = await reported(lab, ['audit'], 'rule-exists-outside-state');
  const declared = stack.config + printed(finding, 'resource');
  await stack.apply(declared + printed(finding, 'import {'));
  await expectNoDiff(stack);
  succeeded(await stack.terraform('workspace', 'new', 'staging'));
  await stack.apply(declared);

  const [staging] = await groupsNamed(lab, 'app-staging');
  expect(lab.rulesOf(staging)).toEqual(atoms(https(a), `ingress tcp 22 ${b} ${staging}`));
});

slowStory("a standalone rule goes into a Git module's inline rules, as printed", async ({ lab }) => {
  const stack = await lab.stack(quick);
  const block = inline(https(a)).replace(`["${a}"]`, 'var.peers');
  const source = await stack.module(
    'inline',
    `variable "peers" {}\n${group(lab, block)}output "id" { value = ${appGroup}.id }`,
    'git',
  );
  const call = (...cidrs) => `module "app" {\nsource = "${source}"\npeers = ${JSON.stringify(cidrs)}\n}\n`;
  await stack.install(call(a) + rule('https', https(b)).replace(`${appGroup}.id`, 'module.app.id'));
  watchTraffic(lab, (await groupsNamed(lab, 'app'))[0], [https(a, b)]);

  const [finding] = await checked(lab, stack, stack.config, 'inline-vs-standalone');
  await stack.write(call(a, b));
  await playAsPrinted(stack, finding);
});

story('a folder that is not initialised, and a plan that fails, each get their error', async ({ lab }) => {
  const stack = await lab.stack(quick);
  await mkdir(join(stack.folder, 'fresh'));
  await writeFile(join(stack.folder, 'fresh/main.tf'), group(lab));
  await stack.write(resource('aws_vpn_connection', 'office', 'tunnel1_preshared_key = canary_key'));

  expect(await stack.fix('--terraform-dir', 'fresh')).toMatchObject({
    status: 2,
    log: expect.stringMatching(/not initialised.*terraform init/),
  });
  const failed = await stack.fix();
  expect(failed).toMatchObject({ status: 2, log: expect.stringMatching(/terraform plan failed: .*main.tf line/) });
  expect(failed.log).not.toContain('canary');
});
