import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { program } from '../src/cli/commands.ts';

const stories = {
  'failed-revoke': 'A revoke fails, and the apply passes',
  'duplicate-rule': 'An apply is stuck on a duplicate rule',
  'tunnel-change': 'Every apply changes a VPN tunnel',
};

for (const [story, title] of Object.entries(stories)) {
  const file = (name: string): string =>
    relative('.', fileURLToPath(new URL(`${story}/${name}.json`, import.meta.url)));
  const args = ['diagnose', file('events'), '--snapshot', file('snapshot'), '--state', file('state')];
  console.log(`# ${title}\n$ tfmedic ${args.join(' ')}\n`);
  await program.parseAsync([...args, '--fail-on', 'never'], { from: 'user' });
  console.log();
}
