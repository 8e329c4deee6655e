import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { filesOf, start, tfmedic } from './run.ts';

/** A recorded story's source, with a `terraform` that shows its plan. `again` is what that does for a second plan. */
function rootOf(name, again = 'true') {
  const scratch = mkdtempSync(join(tmpdir(), 'tfmedic-fix-'));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const [folder, bin, temporary] = ['root', 'bin', 'tmp'].map((part) => join(scratch, part));
  for (const one of [folder, bin, temporary]) mkdirSync(one);
  const { plan, before } = filesOf(name);
  cpSync(plan.replace('plan.json', 'main.tf'), join(folder, 'main.tf'));
  const script = `#!/bin/sh
    echo "$@" >> ../calls
    case $1 in
      plan) if [ -e ../planned ]; then ${again}; fi; touch ../planned;;
      show) cat '${resolve(plan)}';;
      *) exit 1;;
    esac`;
  writeFileSync(join(bin, 'terraform'), script, { mode: 0o755 });
  const files = () =>
    Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
  const args = ['fix', '--terraform-dir', folder, '--snapshot', before];
  return { scratch, folder, temporary, files, args, env: { PATH: `${bin}:/usr/bin:/bin`, TMPDIR: temporary } };
}

describe.skipIf(process.platform === 'win32')('fix', () => {
  it('prints a diff that git applies, changes nothing, and takes no lock', async () => {
    const { scratch, folder, files, args, env } = rootOf('create-before-destroy-overlap');
    const before = files();

    const { status, stdout } = await tfmedic([...args, '--', '-var', 'a=b'], { env });

    expect([status, files()]).toEqual([1, before]);
    expect(readFileSync(join(scratch, 'calls'), 'utf8')).toMatch(/^plan -input=false -lock=false -var a=b -out=/m);
    execFileSync('git', ['apply'], { cwd: folder, input: stdout });
    expect(files()).toEqual({
      'main.tf': expect.stringContaining('[each.value]'),
      'tfmedic.tf': expect.stringContaining('import {'),
    });
  });

  it.each([
    ['is not as forecast', 'true', 1, /not as forecast: it has replace for aws_security_group_rule.https, not forget/],
    ['fails', 'echo "Error: Broken" >&2; exit 1', 2, /With the edits, terraform plan failed: Broken/],
  ])('puts every file back when the second plan %s', async (_, again, status, message) => {
    const { files, args, env } = rootOf('create-before-destroy-overlap', again);
    const before = files();

    expect(await tfmedic([...args, '--write'], { env })).toEqual({
      status,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(files()).toEqual(before);
  });

  it('puts every file back on Ctrl-C, and leaves no saved plan', async () => {
    const { scratch, temporary, files, args, env } = rootOf(
      'create-before-destroy-overlap',
      'touch ../waiting; exec sleep 30',
    );
    const before = files();
    const child = start([...args, '--write'], env);
    await vi.waitUntil(() => existsSync(join(scratch, 'waiting')), 30_000);
    expect(files()).not.toEqual(before);

    child.kill('SIGINT');

    expect(await once(child, 'exit')).toEqual([2, null]);
    expect([files(), readdirSync(temporary)]).toEqual([before, []]);
  });

  it('keeps what someone saves while Terraform runs, with the earlier text beside it', async () => {
    const { files, args, env } = rootOf('create-before-destroy-overlap', 'echo "# mine" >> main.tf');
    const before = files();

    await tfmedic([...args, '--write'], { env });

    expect(files()).toEqual({ 'main.tf': expect.stringContaining('# mine'), 'main.tf.orig': before['main.tf'] });
  });

  it('describes an edit whose diff would show a key', async () => {
    const { args, env } = rootOf('vpn-import-crosses-tunnels');

    const { stdout, stderr } = await tfmedic(args, { env });

    expect([stdout, stderr]).toEqual(['', expect.stringContaining('Swap the values of tunnel1_preshared_key and')]);
    expect(stderr).not.toContain('canary');
  });

  it('says when there is no Terraform to run', async () => {
    const { args, temporary } = rootOf('rule-added-by-hand');
    const stderr = 'tfmedic: Neither terraform nor tofu is on PATH\n';
    expect(await tfmedic(args, { env: { PATH: temporary } })).toEqual({ status: 2, stdout: '', stderr });
  });
});
