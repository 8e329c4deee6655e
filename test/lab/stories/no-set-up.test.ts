import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { appGroup, atoms, byHand, createFirst, group, resource, rule } from '../support/hcl.ts';
import { environment } from '../support/programs.ts';
import { succeeded } from '../support/run.ts';
import { stateBucket } from '../support/stack.ts';
import { expectConverged, groupsNamed, story, watchTraffic } from '../support/story.ts';
import { admitsAll } from '../support/traffic.ts';

const [a, b] = ['10.1.0.0/16', '10.2.0.0/16'];
const https = (...peers) => `ingress tcp 443 ${peers.join(' ')}`;
const apply = (program = 'terraform') => `${program} apply -auto-approve 2>&1`;

/** The event history stays empty, as it is for minutes after any call. */
const withoutHistory = (command) =>
  `export AWS_ENDPOINT_URL_CLOUDTRAIL=http://127.0.0.1:9 AWS_MAX_ATTEMPTS=1; ${command}`;

story('a failed apply leads to its cause and its repair, with no flags and no event history', async ({ lab }) => {
  const stack = await lab.stack('current with the old provider');
  await stack.apply(group(lab) + rule('https', https(a)));
  const id = await stack.id(appGroup);
  await byHand(lab, 'authorize', id, https(b));
  await stack.write(group(lab) + rule('https', https(a, b)));

  const { status, stdout, log } = await stack.tryShell(withoutHistory(`${apply()} | tfmedic why -`));

  expect(status, log).toBe(1);
  expect(stdout).toMatch(/^CRITICAL {2}revoked-not-restored.*^HIGH {2}rule-exists-outside-state/ms);
  expect(log).toMatch(/Destruction complete.*Found the source in.*Found its state with terraform state pull/s);

  const repair = withoutHistory(`${/tfmedic repair \w+/.exec(stdout)[0]} --yes --accept-risk`);
  const lock = { Bucket: stateBucket, Key: `${stack.name}.tfstate.tflock` };
  await lab.s3.send(new PutObjectCommand({ ...lock, Body: JSON.stringify({ Who: 'ci@runner' }) }));
  expect((await stack.tryShell(repair)).stdout).toContain('An apply holds the lock of this stack (ci@runner)');
  expect(admitsAll(lab.rulesOf(id), https(a))).toBe(false);
  await lab.s3.send(new DeleteObjectCommand(lock));

  succeeded(await stack.tryShell(repair));
  expect(admitsAll(lab.rulesOf(id), https(a))).toBe(true);
});

story('`repair` starts from the output, and from the id of the group or a time', async ({ lab }) => {
  const stack = await lab.stack('tofu with the old provider');
  await stack.apply(group(lab) + rule('https', https(a), createFirst));
  const id = await stack.id(appGroup);
  watchTraffic(lab, id, [https(a)], [https(b)]);
  await stack.write(group(lab) + rule('https', https(a, b), createFirst));

  succeeded(await stack.tryShell(withoutHistory(`${apply('tofu')} | tfmedic repair - --yes`)));
  await stack.apply();
  expect((await stack.tryShell('tfmedic repair --since 1h')).log).toContain('stand-in');
  succeeded(await stack.tryShell(`tfmedic repair ${id} --yes`));

  await expectConverged(lab, stack, https(a, b));
});

story('`check` makes a plan or takes a saved one, and `why` holds a passing apply against it', async ({ lab }) => {
  const stack = await lab.stack('current');
  await stack.apply(group(lab) + rule('out', `egress -1 - ${a}`));
  await stack.write(group(lab) + rule('out', `egress tcp 443 ${a}`));
  const found = { status: 1, stdout: expect.stringContaining('revoke-wrong-protocol') };

  expect(await stack.tryShell('tfmedic check')).toMatchObject(found);
  expect(await stack.tryShell('terraform plan -out tfplan >/dev/null && tfmedic check tfplan')).toMatchObject(found);
  expect(
    await stack.tryShell(withoutHistory('terraform apply tfplan 2>&1 | tfmedic why - --plan tfplan')),
  ).toMatchObject(found);
  expect(await stack.tryShell('tfmedic audit')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`egress all to ${a}`),
  });
});

story('Terragrunt serves alike, and a fix goes into its inputs and beside them', async ({ lab }) => {
  const stack = await lab.stack('current with the old provider');
  const listed = resource(
    'aws_security_group_rule',
    'listed',
    'count = length(var.peers)',
    `security_group_id = ${appGroup}.id`,
    'type = "ingress"\nprotocol = "tcp"\nfrom_port = 443\nto_port = 443\ncidr_blocks = [var.peers[count.index]]',
  );
  await stack.module(
    'code',
    `${await stack.read('lab.tf')}\nvariable "peers" { type = list(string) }\n${group(lab)}${listed}`,
  );
  const file = join(stack.folder, 'unit/terragrunt.hcl');
  const unit = (...peers) =>
    `terraform {\n  source = "../code"\n}\ninputs = {\n  peers = ${JSON.stringify(peers)}\n}\n`;
  const settings = `export TG_TF_PATH=terraform TF_CLI_ARGS_init=-plugin-dir=${join(lab.folder, 'plugins')}; cd unit`;
  const bin = join(await environment('terragrunt'), 'bin');
  const inUnit = (command) => stack.tryShell(`${settings}; ${command}`, bin);
  await mkdir(join(stack.folder, 'unit'));
  await writeFile(file, unit(a));
  succeeded(await inUnit(apply('terragrunt')));
  const [id] = await groupsNamed(lab, 'app');
  await byHand(lab, 'authorize', id, https(b));
  watchTraffic(lab, id, [https(a, b)]);

  await writeFile(file, unit(a, b));
  const failed = await inUnit(`${apply('terragrunt')} | tfmedic why -`);
  expect(failed.stdout, failed.log).toMatch(/rule-exists-outside-state.*listed\[1\]/s);
  expect(failed.log).toContain('Found its state with terragrunt state pull');

  await writeFile(file, unit(b, a));
  succeeded(await inUnit('tfmedic fix --write'));
  succeeded(await inUnit(`${apply('terragrunt')} && terragrunt plan -detailed-exitcode`));
  expect([await readFile(file, 'utf8'), lab.rulesOf(id)]).toEqual([unit(a, b), atoms(https(a, b))]);
});
