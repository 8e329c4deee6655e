import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { appGroup, atoms, byHand, createFirst, group, inline, perRule, resource, rule } from '../support/hcl.ts';
import { succeeded } from '../support/run.ts';
import { checked, expectNoDiff, fixed, printed, slowStory, story, watchTraffic } from '../support/story.ts';
import { admitsAll } from '../support/traffic.ts';

const [a, b, c, d] = ['10.1.0.0/16', '10.2.0.0/16', '10.3.0.0/16', '10.4.0.0/16'];
const https = (...peers) => `ingress tcp 443 ${peers.join(' ')}`;
const quick = 'current with the old provider';

async function applied(lab, config, toolchain = quick) {
  const stack = await lab.stack(toolchain);
  await stack.apply(config);
  await lab.wait('1d');
  return { stack, id: await stack.id(appGroup) };
}

/** `fix --write` and one apply leave just `wanted`, and what was live of it is admitted at every moment. */
async function expectMended(lab, { stack, id }, config, wanted, ...args) {
  const admitted = atoms(...wanted).filter((one) => admitsAll(lab.rulesOf(id), one));
  watchTraffic(lab, id, admitted, wanted);
  const outcome = await fixed(stack, config, ...args);
  expect(lab.rulesOf(id)).toEqual(atoms(...wanted));
  return outcome;
}

const listed = (list) =>
  resource(
    'aws_security_group_rule',
    'listed',
    `count = length(${list})`,
    `security_group_id = ${appGroup}.id`,
    'type = "ingress"\nprotocol = "tcp"\nfrom_port = 443\nto_port = 443',
    `cidr_blocks = [${list}[count.index]]`,
  );

story('a hand-made peer is adopted into the list of a resource that others depend on', async ({ lab }) => {
  const it = await applied(lab, group(lab) + rule('https', https(a)));
  await byHand(lab, 'authorize', it.id, https(b));
  const output = 'output "rule" { value = aws_security_group_rule.https.to_port }\n';

  await expectMended(lab, it, group(lab) + rule('https', https(a, b)) + output, [https(a, b)]);

  // The same again finds the blocks of the first time still there.
  watchTraffic(lab, it.id, [https(a, b)], [https(c)]);
  await byHand(lab, 'authorize', it.id, https(c));
  await expectMended(lab, it, it.stack.config.replace(`"${b}"`, `"${b}", "${c}"`), [https(a, b, c)]);
  expect(it.stack.config).toContain('value = aws_security_group_rule.https_2_2.to_port');
});

story('numbered resources whose rules have each moved on by one get names of their own', async ({ lab }) => {
  const numbered = (...peers) => peers.map((peer, index) => rule(`https_${index + 1}`, https(peer))).join('');
  const it = await applied(lab, group(lab) + numbered(a, b));
  watchTraffic(lab, it.id, [https(a, b)], [https(c)]);

  await expectMended(lab, it, group(lab) + numbered(c, a, b), [https(a, b, c)]);
  expect(it.stack.config).toMatch(/"https_1_2".*"https_2_2"/s);
});

story('a peer that a failed apply has cut comes back beside the hand-made one', async ({ lab }) => {
  const it = await applied(lab, group(lab) + rule('https', https(a)));
  await byHand(lab, 'authorize', it.id, https(b));
  expect((await it.stack.tryApply(group(lab) + rule('https', https(a, b)))).status).toBe(1);

  await expectMended(lab, it, it.stack.config, [https(a, b)]);
});

story("an import of another stack's rule waits for --accept-risk", async ({ lab }) => {
  const { stack, id } = await applied(lab, group(lab));
  await (await lab.stack(quick, 'other')).apply(rule('https', https(a)).replace(`${appGroup}.id`, `"${id}"`));
  await stack.write(group(lab) + rule('https', https(a)));

  const withheld = await stack.fix('--write');
  expect(withheld).toMatchObject({ status: 1, stdout: '', log: expect.stringContaining('second owner') });
  await expect(stack.read('tfmedic.tf')).rejects.toThrow();

  await expectMended(lab, { stack, id }, stack.config, [https(a)], '--accept-risk');
});

story.for([quick, 'tofu with the old provider'])('a renamed rule is moved (%s)', async (toolchain, { lab }) => {
  const it = await applied(lab, group(lab) + rule('tls', https(a)), toolchain);
  await it.stack.write(group(lab) + rule('https', https(a)));

  const { status, stdout } = await it.stack.fix();
  await writeFile(join(lab.folder, 'fix.diff'), stdout);
  await it.stack.shell('git apply --check ../fix.diff');

  expect(status).toBe(1);
  expect((await expectMended(lab, it, it.stack.config, [https(a)])).stdout).toBe(stdout);
  expect(await it.stack.fix()).toMatchObject({ status: 0, stdout: '' });
});

story('a list in a variable file is put back in order, with its comments and line ends', async ({ lab }) => {
  const stack = await lab.stack(quick);
  const values = (...lines) => ['peers = [', ...lines, ']', ''].join('\r\n');
  const [first, added, last] = [`  "${a}", # office`, `  # since May\r\n  "${b}",`, `  "${c}", # VPN`];
  const config = `variable "peers" {}\n${group(lab)}${listed('var.peers')}`;
  await writeFile(join(stack.folder, 'prod.tfvars'), values(first, last));
  await stack.write(config);
  succeeded(await stack.terraform('apply', '-auto-approve', '-var-file=prod.tfvars'));
  await writeFile(join(stack.folder, 'prod.tfvars'), values(first, added, last));

  await expectMended(
    lab,
    { stack, id: await stack.id(appGroup) },
    config,
    [https(a, b, c)],
    '--',
    '-var-file=prod.tfvars',
  );

  expect(await stack.read('prod.tfvars')).toBe(values(first, last, added));
  expect(await stack.read()).toBe(config);
});

story('a resource that is given for_each keeps its rules', async ({ lab }) => {
  const it = await applied(lab, group(lab) + rule('https', https(a, b)));
  const each = rule('https', https(a), `for_each = toset(["${a}", "${b}"])`).replace(`["${a}"]`, '[each.key]');

  await expectMended(lab, it, group(lab) + each, [https(a, b)]);
});

slowStory('without the source, the split and the rename are played as printed', async ({ lab }) => {
  const { stack, id } = await applied(lab, group(lab) + rule('https', https(a, b), createFirst));
  watchTraffic(lab, id, [https(a, b)], [https(c)]);

  const [finding] = await checked(
    lab,
    stack,
    group(lab) + rule('https', https(a, b, c), createFirst),
    'create-before-destroy-overlap',
  );
  const list = JSON.stringify([a, b, c]);
  const split = rule('https_2', https(a, b, c), createFirst).replace(
    `cidr_blocks = ${list}`,
    printed(finding, 'for_each').replace('LIST', list),
  );
  await stack.apply(group(lab) + split + printed(finding, 'removed {') + printed(finding, 'import {'));

  await expectNoDiff(stack);
});

story('a list that loses its first item keeps the others', async ({ lab }) => {
  const config = (...peers) => `locals { peers = ${JSON.stringify(peers)} }\n${group(lab)}${listed('local.peers')}`;
  const it = await applied(lab, config(a, b, c));

  await expectMended(lab, it, config(b, c), [https(b, c)]);
});

story('an edit that would change another resource too is taken back', async ({ lab }) => {
  const config = (...peers) =>
    `locals { peers = ${JSON.stringify(peers)} }\n${group(lab, 'tags = { Second = local.peers[1] }')}${listed('local.peers')}`;
  const { stack } = await applied(lab, config(a, c));
  await stack.write(config(a, b, c).replace('Second = local.peers[1]', 'Second = local.peers[2]'));

  const { status, log } = await stack.fix('--write');

  expect([status, log]).toEqual([1, expect.stringContaining(`${appGroup} would change too`)]);
  expect(await stack.read()).toBe(stack.config);
});

story.for(['current', 'old'])('a change of protocol really revokes the old rule (%s)', async (toolchain, { lab }) => {
  const it = await applied(lab, group(lab) + rule('out', `egress -1 - ${a}`), toolchain);

  await expectMended(lab, it, group(lab) + rule('out', `egress tcp 443 ${a}`), [`egress tcp 443 ${a}`]);
});

story('a create-first replacement keeps the peers that stay, and closes the one that goes', async ({ lab }) => {
  const config = (...peers) => group(lab) + rule('https', https(...peers), createFirst);
  const it = await applied(lab, config(a, b), 'current');

  await expectMended(lab, it, config(a, c, d), [https(a, c, d)]);
});

story('a peer that is only dropped is closed by the command that is printed', async ({ lab }) => {
  const config = (...peers) => group(lab) + rule('https', https(...peers), createFirst);
  const { stack, id } = await applied(lab, config(a, b));
  watchTraffic(lab, id, [https(a)]);
  await stack.write(config(a));

  const { status, log } = await stack.fix('--write', '--accept-risk');
  succeeded(await stack.terraform('apply', '-auto-approve'));
  await stack.shell(/aws ec2 revoke.*/.exec(log)[0]);

  expect([status, lab.rulesOf(id)]).toEqual([1, [https(a)]]);
  await expectNoDiff(stack);
});

story('inline blocks of every kind become standalone rules', async ({ lab }) => {
  const peer = resource('aws_security_group', 'peer', 'name = "peer"', `vpc_id = "${lab.vpc}"`);
  const blocks = [
    inline(
      `ingress tcp 22 ${a} ${b} self`,
      'description = "admins" # see the runbook',
      'security_groups = [aws_security_group.peer.id]',
    ),
    `dynamic "ingress" {\nfor_each = [80, 8080]\niterator = port\ncontent {\nprotocol = "tcp"\nfrom_port = port.value\nto_port = port.value\ncidr_blocks = ["${c}"]\n}\n}`,
    inline(`egress tcp 53 ${d}`),
  ];
  const it = await applied(lab, peer + group(lab, ...blocks), 'current');
  const before = lab.rulesOf(it.id);

  await expectMended(lab, it, it.stack.config + perRule('https', https(d)), [...before, https(d)]);

  expect(it.stack.config).toMatch(/# see the runbook.*source_security_group_id += aws_security_group.peer.id/s);
  expect(it.stack.config).not.toContain('sg-');
});

story('a repeated peer is named once', async ({ lab }) => {
  const it = await applied(lab, group(lab));
  const joined = rule('ssh', `ingress tcp 22 ${a}`).replace(`["${a}"]`, `concat(["${a}", "${b}"], ["${b}"])`);

  await expectMended(lab, it, group(lab) + rule('https', https(a, b, a)) + joined, [
    https(a, b),
    `ingress tcp 22 ${a} ${b}`,
  ]);
});

story('a second owner is dropped, before and after it has reached the state', async ({ lab }) => {
  const first = group(lab) + rule('first', https(a));
  const it = await applied(lab, first);
  await expectMended(lab, it, first + rule('second', https(a)) + rule('wider', https(a, b)), [https(a, b)]);

  await it.stack.write(it.stack.config + rule('third', https(a)));
  succeeded(await it.stack.terraform('import', 'aws_security_group_rule.third', `${it.id}_ingress_tcp_443_443_${a}`));
  await expectMended(lab, it, it.stack.config, [https(a, b)]);
  expect(it.stack.config).not.toContain('third');
});

story('values get their canonical form', async ({ lab }) => {
  const it = await applied(lab, group(lab), 'current');
  const own = inline('ingress tcp 7946', `security_groups = ["${it.id}"]`);
  const ports = perRule('out', `egress -1 0 ${a}`);

  await expectMended(lab, it, group(lab, own) + ports, [`ingress tcp 7946 ${it.id}`, `egress -1 - ${a}`]);
});
