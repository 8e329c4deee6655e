import { availableParallelism, cpus, loadavg } from 'node:os';
import type { Result } from './row.ts';
import { auditRows } from './rows/audit.ts';
import { checkRows } from './rows/check.ts';
import { commandRows } from './rows/commands.ts';
import { diagnoseRows } from './rows/diagnose.ts';
import { formatRows } from './rows/formats.ts';
import { functionRows } from './rows/functions.ts';
import { growthRows } from './rows/growth.ts';
import { networkRows } from './rows/network.ts';
import { scaleRows } from './rows/scale.ts';
import { stackRows } from './rows/stack.ts';
import { stateRows } from './rows/states.ts';
import { node, run } from './trial.ts';

// The stand-in for DynamoDB is set up through the SDK, whose notice on old Node would break the table.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const rows = Object.entries({
  ...functionRows,
  ...scaleRows,
  ...diagnoseRows,
  ...auditRows,
  ...checkRows,
  ...stackRows,
  ...networkRows,
  ...commandRows,
  ...formatRows,
  ...stateRows,
  ...growthRows,
});
const words = process.argv.slice(2);
const chosen = rows.filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)));
if (chosen.length === 0) throw new Error(`No row has such a name. The rows:\n${rows.map(([name]) => name).join('\n')}`);

function failed(error: unknown): Result {
  console.error(error);
  process.exitCode = 1;
  return { measured: 'failed', met: false };
}

const version = (await run([node, '--version'])).stdout.trim();
console.log(`Node ${version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}\n`);
console.log('| Work | Measured | Baseline | Ratio | Peak memory | At most | Met |\n|---|---|---|---|---|---|---|');
for (const [name, measure] of chosen) {
  const { measured, baseline, ratio, peak, target, met } = await measure().catch(failed);
  const verdict = met === undefined ? '' : met ? 'yes' : '**no**';
  console.log(`| ${[name, measured, baseline, ratio, peak, target, verdict].join(' | ')} |`);
}
// The servers that rows share are still listening.
process.exit();
