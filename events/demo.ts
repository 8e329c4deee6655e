import { spawnSync } from 'node:child_process';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';

const path = (name: string): string => relative('.', fileURLToPath(new URL(name, import.meta.url)));

function show(title: string, ...args: string[]): void {
  console.log(`# ${title}\n$ tfmedic ${args.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, [path('../dist/cli/tfmedic.js'), ...args], {
    stdio: ['ignore', 1, 1],
  });
  console.log();
  // Each story has a finding.
  if (status !== 1) process.exitCode = 2;
}

const stories = {
  'failed-revoke': 'A revoke fails, and the apply passes',
  'duplicate-rule': 'An apply is stuck on a duplicate rule',
  'tunnel-change': 'Every apply changes a VPN tunnel',
};

for (const [story, title] of Object.entries(stories)) {
  const file = (name: string): string => path(`${story}/${name}.json`);
  show(title, 'diagnose', file('events'), '--snapshot', file('snapshot'), '--state', file('state'));
}

const saved = ['--plan', path('failed-revoke/plan.json'), '--snapshot', path('failed-revoke/before.json')];
show('The edit that would have made the first revoke work', 'fix', '--terraform-dir', path('failed-revoke'), ...saved);
