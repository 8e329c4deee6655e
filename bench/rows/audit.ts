import { once } from 'es-toolkit';
import { bundle } from '../../build/bundle.ts';
import { estate, type Group, planted, staleBlock, withStrayRules } from '../data/estate.ts';
import { accountOf, ec2With } from '../inputs.ts';
import { compare, type Result, type Rows, type Target, tenTimes } from '../row.ts';
import { finding, node, printing, readAndParse, save, type Trial } from '../trial.ts';

function audit(size: string): Trial {
  const { snapshot, states, expected } = accountOf(size);
  return finding(['audit', '--snapshot', snapshot, '--state', states], expected);
}

function againstParsing(size: string, target?: Target): Promise<Result> {
  const { snapshot, states } = accountOf(size);
  return compare(audit(size), 'read and parse', readAndParse(snapshot, states), target);
}

/** Bundled and pruned as the product is, so that the baseline does not pay for loading all of the SDK. */
const sdkFetch = once(async () => {
  const files = await bundle('bench/programs/fetch.ts', 'sdk/fetch.mjs');
  return (
    Object.entries(files)
      .map(([path, contents]) => save(path, contents))
      .at(-1) ?? ''
  );
});

interface LiveAudit {
  trial: Trial;
  fetching: Trial;
}

async function liveAudit(live: Group[], args: string[], expected: string[]): Promise<LiveAudit> {
  const env = await ec2With(live);
  const fetching = printing([node, await sdkFetch()], 0, `fetched ${live.length} groups`, env);
  // The server makes its answers in this run, and replays them from then on.
  await fetching();
  return { trial: finding(['audit', ...args], expected, env), fetching };
}

function withoutStates(groupCount: number): Promise<LiveAudit> {
  const groups = withStrayRules(estate(groupCount, 5), staleBlock);
  return liveAudit(groups, [], planted(groups, 'referenced-group-unreachable'));
}

function withStates(size: string): Promise<LiveAudit> {
  const { live, states, expected } = accountOf(size);
  return liveAudit(live, ['--state', states], expected);
}

async function againstFetching(audit: Promise<LiveAudit>, target?: Target): Promise<Result> {
  const { trial, fetching } = await audit;
  return compare(trial, "the SDK's fetch", fetching, target);
}

export const auditRows: Rows = {
  'audit, 10 groups of 5 rules': () => againstParsing('10x5'),
  'audit, 2,500 groups of 120 rules': () => againstParsing('2500x120', { ratio: 3 }),
  'audit, ten times': () => compare(audit('2500x120'), '250 groups', audit('250x120'), tenTimes),
  'live audit, 10 groups of 5 rules': () => againstFetching(withoutStates(10)),
  'live audit, 2,500 groups of 5 rules': () => againstFetching(withoutStates(2500), { ratio: 1.3 }),
  'live audit, the same with their states': () => againstFetching(withStates('2500x5')),
  'live audit, ten times': async () =>
    compare((await withoutStates(25_000)).trial, '2,500 groups', (await withoutStates(2500)).trial, tenTimes),
};
