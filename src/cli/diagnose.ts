import pMap from 'p-map';
import { throwExplained } from '../aws/errors.ts';
import type { Verdict } from '../engine/judge.ts';
import { diagnose, splitByScope } from '../engine/verdicts.ts';
import type { Call } from '../model/call.ts';
import { InputError } from '../model/errors.ts';
import { recentCalls } from '../sources/cloudtrail/lookup.ts';
import { isS3Url, readEvents } from '../sources/cloudtrail/read-events.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { remember } from './recent.ts';
import { type Inputs, type JudgingOptions, sourcesFor } from './sources.ts';
import { say, showProgress } from './stderr.ts';

const mostSkippedShown = 50;
/** For each kind of call in the event history. */
const mostPages = 40;

/** A damaged log file may have held the very call in question, so the report is printed but the run fails. */
export async function callsInFiles(sources: string[], inputs: Inputs): Promise<Call[]> {
  const remote = sources.find(isS3Url);
  if (remote && inputs.offline)
    throw new InputError(`${remote} is remote, and --snapshot or --offline allows no network call. Download it first`);
  const { calls, skipped, damaged } = await readEvents(sources, { ...inputs.aws, role: undefined });
  inputs.notChecked.push(...skipped.slice(0, mostSkippedShown).map((item) => ({ ...item, fails: damaged })));
  if (skipped.length > mostSkippedShown)
    inputs.notChecked.push({
      what: `${skipped.length - mostSkippedShown} more records or files`,
      reason: 'could not be read',
    });
  const [first] = skipped;
  if (first && !damaged)
    say(`${first.what} ${first.reason}${skipped.length > 1 ? ` (and ${skipped.length - 1} more)` : ''}`);
  return calls;
}

export async function callsSince(since: number, inputs: Inputs): Promise<Call[]> {
  if (inputs.offline) throw new InputError('--since reads CloudTrail, so it cannot go with --snapshot or --offline');
  showProgress("Reading CloudTrail's event history");
  const { calls, skipped } = await recentCalls(inputs.lookup, { since: Date.now() - since, mostPages }).catch(
    throwExplained,
  );
  showProgress();
  inputs.notChecked.push(...skipped);
  return calls;
}

/** Each account and region by itself. */
export async function diagnoseScopes(all: Call[], inputs: Inputs): Promise<Verdict[]> {
  const scopes = splitByScope(all);
  const resourcesOf = (calls: Call[]) => (scopes.length > 1 ? calls.map((call) => call.resource) : undefined);
  return pMap(scopes, ({ scope, calls }) => diagnose(calls, inputs.toJudge(scope, resourcesOf(calls)), Date.now()), {
    concurrency: 8,
  });
}

export async function runDiagnose(sources: string[], options: JudgingOptions & { since?: number }): Promise<void> {
  const { since } = options;
  if ((sources.length === 0) === (since === undefined))
    throw new InputError('Give either CloudTrail files, or --since 2h to read the event history');
  const inputs = await sourcesFor(options, sources);
  const calls = await (since === undefined ? callsInFiles(sources, inputs) : callsSince(since, inputs));
  const report = await conclude('diagnose', inputs, options.lockTimeout, () => diagnoseScopes(calls, inputs));
  await remember(report);
  await printReport(report, options, inputs);
}
