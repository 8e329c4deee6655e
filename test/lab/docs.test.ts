import { chmod, mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { blocksIn, pages } from '../support/manual.ts';
import { type Lab, root, startLab } from './support/lab.ts';
import type { Stack } from './support/stack.ts';

let lab: Lab;
let stack: Stack;

const turnOf = (line) => [/ fix --write/, / remove /].findIndex((late) => late.test(line));

/** The manual's command lines that call tfmedic, in its order, with those that end the story kept for the end. */
const commands = pages
  .flatMap((page) => blocksIn(page, 'sh'))
  .flatMap((block) => block.split('\n'))
  .map((line) =>
    line
      .replace(/ +# .*/, '')
      .replace('npx tfmedic', 'tfmedic')
      .trim(),
  )
  .filter((line) => /(^|\| )tfmedic /.test(line))
  .sort((a, b) => turnOf(a) - turnOf(b));

/** An apply that is stuck on a rule made by hand, with the files and the bucket that the manual speaks of. */
beforeAll(async () => {
  lab = await startLab();
  stack = await lab.stack('current with the old provider');
  const group = `resource "aws_security_group" "web" { vpc_id = "${lab.vpc}" }\n`;
  await stack.apply(group);
  const GroupId = await stack.id('aws_security_group.web');
  await lab
    .ec2()
    .authorizeSecurityGroupIngress({ GroupId, IpProtocol: 'tcp', FromPort: 22, ToPort: 22, CidrIp: '10.1.0.0/16' });
  await stack.tryApply(`${group}resource "aws_security_group_rule" "ssh" {
    security_group_id = aws_security_group.web.id
    type = "ingress"
    protocol = "tcp"
    from_port = 22
    to_port = 22
    cidr_blocks = ["10.1.0.0/16"]
  }`);
  await stack.terraform('plan', '-out=tfplan');
  await lab.saveEvents(join(stack.folder, 'events.json'));
  await writeFile(join(stack.folder, 'terraform.tfstate'), await stack.stateText());
  await writeFile(join(stack.folder, 'prod.tfvars'), '');
  await symlink(join(root, 'events'), join(stack.folder, 'events'));
  for (const Bucket of ['acme-states', 'acme-trail']) await lab.s3.createBucket({ Bucket });
  await lab.s3.putObject({ Bucket: 'acme-states', Key: 'main.tfstate', Body: await stack.stateText() });
  const Key = 'AWSLogs/123456789012/CloudTrail/eu-west-1/2026/12/01/log.json';
  await lab.s3.putObject({ Bucket: 'acme-trail', Key, Body: JSON.stringify({ Records: lab.records }) });

  // Stands in for npx, and keeps tfmedic's own status, which a pipeline would hide.
  await mkdir(join(stack.folder, 'bin'));
  const command = `#!/bin/sh\n"${process.execPath}" "${root}/dist/cli/tfmedic.js" "$@" 2>stderr\necho $? >status\n`;
  await writeFile(join(stack.folder, 'bin/tfmedic'), command);
  await chmod(join(stack.folder, 'bin/tfmedic'), 0o755);
});
afterAll(() => lab.stop());

it.each([...new Set(commands)])('runs %s', async (command) => {
  const failure = lab.records.findLast(({ errorCode }) => errorCode?.endsWith('Duplicate'));
  const line = command
    .replace(/\b[0-9a-f]{8}(-[0-9a-f]+){4}/, failure.requestID)
    .replace('sg-0123456789abcdef0', failure.requestParameters.groupId)
    .replace(/ \| jq .*/, '');
  const { stdout } = await stack.shell(
    `rm -f status; PATH="$PWD/bin:$PATH"; { ${line}; } >/dev/null; cat status stderr`,
  );
  expect(stdout).toMatch(/^[01]\n/);
});
