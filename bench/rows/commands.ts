import { range } from 'es-toolkit';
import { guardAfterApplies } from '../guard.ts';
import { accountOf, accountSizes, ec2With, trailOf } from '../inputs.ts';
import { againstNothing, compare, type Result, type Rows, rowsFor } from '../row.ts';
import { cli, finding, printing, readAndParse, save } from '../trial.ts';

function why(recordCount: number): Promise<Result> {
  const { trail, snapshot, relevant, expected } = trailOf(recordCount);
  const requestId = String(relevant.find(({ errorCode }) => errorCode)?.requestID);
  const trial = finding(['why', requestId, '--events', trail, '--snapshot', snapshot], expected.slice(0, 1));
  return compare(trial, 'gunzip and parse', readAndParse(trail));
}

async function snapshot(size: string): Promise<Result> {
  return againstNothing(printing(cli('snapshot', 'saved'), 0, '.json', await ec2With(accountOf(size).live)));
}

async function findings(count: number): Promise<Result> {
  const { guard, expected } = await guardAfterApplies(count);
  await guard.run(120);
  return againstNothing(finding(['findings'], expected, guard.env));
}

async function replay(count: number): Promise<Result> {
  const { guard } = await guardAfterApplies(1);
  const replaying = printing(cli('replay'), 0, `replayed: ${count}.`, guard.env);
  return againstNothing(() => {
    for (const history of range(count)) guard.cloud.enqueue('dead', JSON.stringify({ history: `sg-${history}` }));
    return replaying();
  });
}

async function repair(count: number): Promise<Result> {
  const { guard, groups, records } = await guardAfterApplies(count, {});
  const events = save('repair.json', JSON.stringify({ Records: records }));
  const command = cli('repair', events, '--state', 's3://states/');
  return againstNothing(
    printing(command, 1, `revoke-security-group-ingress --group-id ${groups.at(-1)?.id}`, guard.env),
    { ms: 1000 },
  );
}

export const commandRows: Rows = {
  '--help': () => againstNothing(printing(cli('--help'), 0, 'diagnose')),
  explain: () => againstNothing(printing(cli('explain', 'revoke-wrong-protocol'), 0, 'protocol')),
  ...rowsFor('why', { '2,000 records': 2000, '100,000 records': 100_000 }, why),
  ...rowsFor('snapshot', accountSizes, snapshot),
  ...rowsFor('findings', { '1 open': 1, '100 open': 100 }, findings),
  ...rowsFor('replay', { '1 dead letter': 1, '100 dead letters': 100 }, replay),
  ...rowsFor('repair preview', { '1 finding': 1, '10 findings': 10 }, repair),
  'deploy --output': () => againstNothing(printing(cli('deploy', '--output', 'package'), 0, 'functions.zip')),
};
