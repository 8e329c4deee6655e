import { estate, type Group, withStrayRules } from '../data/estate.ts';
import { statesOf } from '../data/states.ts';
import { saveFolder, saveSnapshot } from '../inputs.ts';
import { compare, type Result, type Rows, rowsFor } from '../row.ts';
import { cli, printing, readAndParse } from '../trial.ts';

/** An audit in which every group has a finding. */
function auditOf(findingCount: number) {
  const groups = estate(findingCount, 5).map((group): Group => ({ ...group, troubled: true, style: 'legacy' }));
  const snapshot = saveSnapshot(`findings-${findingCount}`, withStrayRules(groups));
  const states = saveFolder(`findings-${findingCount}/states`, statesOf(groups));
  return { command: cli('audit', '--snapshot', snapshot, '--state', states), reading: readAndParse(snapshot, states) };
}

function report(format: string, findingCount: number): Promise<Result> {
  const { command, reading } = auditOf(findingCount);
  return compare(printing([...command, '--format', format], 1, 'rule-exists-outside-state'), 'read and parse', reading);
}

async function againstBaseline(findingCount: number): Promise<Result> {
  const { command, reading } = auditOf(findingCount);
  await printing([...command, '--write-baseline', 'baseline.json'], 0, 'rule-exists-outside-state')();
  return compare(printing([...command, '--baseline', 'baseline.json'], 0, 'No findings'), 'read and parse', reading);
}

const sizes = { '1 finding': 1, '1,000 findings': 1000 };

export const formatRows: Rows = Object.assign(
  rowsFor('audit with a baseline', sizes, againstBaseline),
  ...['text', 'json', 'markdown', 'sarif', 'html'].map((format) =>
    rowsFor(`${format} report`, sizes, (count) => report(format, count)),
  ),
);
