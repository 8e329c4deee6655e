import { existsSync } from 'node:fs';
import { partition, uniqBy, without } from 'es-toolkit';
import { isSuppressed } from '../config/suppress.ts';
import type { Verdict } from '../engine/judge.ts';
import { diagnose, splitByScope } from '../engine/verdicts.ts';
import { type Call, isResourceId, type Scope } from '../model/call.ts';
import { InputError } from '../model/errors.ts';
import type { Finding, Resource } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { isStandIn } from '../model/rule.ts';
import type { RepairContext } from '../repair/context.ts';
import { findAgain, type History, withHistory } from '../repair/duties.ts';
import { getRepair, isUnfinished, listRepairs } from '../repair/journal.ts';
import type { Outcome } from '../repair/outcome.ts';
import { repairFinding } from '../repair/repair-finding.ts';
import { resumeRepairs, undo } from '../repair/resume.ts';
import { counted } from '../report/wording.ts';
import { lookupsPerSecond } from '../sources/cloudtrail/lookup.ts';
import { isRemote } from '../sources/terraform/state-source.ts';
import { getFinding } from '../store/findings.ts';
import { callsInFiles, callsSince } from './diagnose.ts';
import { recall } from './recent.ts';
import { type Consent, endWith, openSession, type Session } from './repair-session.ts';
import { type Inputs, type SourceOptions, sourcesFor } from './sources.ts';
import { say } from './stderr.ts';
import { callsOfApply } from './why/apply.ts';
import { clueOf } from './why/clues.ts';
import { refuseGreen, runOnStandardInput } from './why/output.ts';

interface RepairOptions extends SourceOptions, Consent {
  finding?: string;
  since?: number;
  plan?: string;
}

/** The work in one account and region. */
interface Job extends Session {
  scope: Scope;
  findings: Finding[];
  /** Where earlier repairs may be waiting. Their findings are gone with the rules that were in the way. */
  resources: string[];
}

const historyIn = (scope: Scope, inputs: Inputs): History => inputs.in(scope).history ?? (async () => []);

/**
 * A leftover whose maker is unknown carries a risk, which its history may clear. So a preview of many is safe without
 * that, and does not wait for it.
 */
function toLookUpForPreview({ findings, wantsHistoryOf }: Verdict, { notChecked }: Inputs): string[] {
  if (wantsHistoryOf.length <= lookupsPerSecond) return wantsHistoryOf;
  const byResource = indexBy(findings, ({ resource }) => [resource.id]);
  const isLeftover = ({ remedies }: Finding): boolean =>
    remedies.length > 0 && remedies.every(({ kind }) => kind === 'close-leftover');
  const [skipped, wanted] = partition(wantsHistoryOf, (id) => byResource.get(id)?.every(isLeftover) === true);
  if (skipped.length > 0)
    notChecked.push({
      what: `who made the leftovers of ${counted(skipped.length, 'group')}`,
      reason: 'CloudTrail is slow to ask about so many. With --yes it is asked first, which may clear that risk.',
    });
  return wanted;
}

async function jobOfCalls(scope: Scope, calls: Call[], inputs: Inputs, options: RepairOptions): Promise<Job> {
  const toLookUp = options.yes ? undefined : (verdict: Verdict) => toLookUpForPreview(verdict, inputs);
  // The person has seen the apply end, whatever the clock makes of the events' times.
  const { findings, evidence } = await diagnose(calls, inputs.in(scope), Number.POSITIVE_INFINITY, toLookUp);
  const subjects = evidence.subjects;
  return {
    ...(await openSession(
      scope,
      inputs,
      options,
      subjects.flatMap((subject) => subject.calls),
    )),
    scope,
    findings: findings.filter(({ id }) => !options.finding || id === options.finding),
    resources: subjects.map(({ id }) => id).filter(isResourceId),
  };
}

async function jobOfFinding(id: string, inputs: Inputs, options: RepairOptions): Promise<Job> {
  const session = await openSession({}, inputs, options);
  const { store } = session.context;
  const tracked = await getFinding(store, id);
  const finding = tracked?.finding ?? (await listRepairs(store)).find((repair) => repair.finding?.id === id)?.finding;
  if (!finding)
    throw new InputError(
      `No finding ${id} is remembered on this machine, or stored in this account and region. Give its resource's id, or see \`tfmedic findings\``,
    );
  const context = withHistory(session.context, historyIn(finding, inputs));
  const findings = tracked && !tracked.resolved ? await findAgain(finding, context) : [];
  return { ...session, context, scope: finding, findings, resources: [finding.resource.id] };
}

async function withUnfinishedRepairs(ids: string[], { store, account }: RepairContext): Promise<Resource[]> {
  const groupIds = ids.filter((id) => id.startsWith('sg-'));
  const [repairs, { groups = [] }] = await Promise.all([listRepairs(store), account.read({ groups: groupIds })]);
  const resources: Resource[] = [
    ...repairs.filter(isUnfinished).map(({ resource }) => resource),
    ...groups.filter(({ rules }) => rules.some(isStandIn)).map(({ id }) => ({ id, kind: 'group' as const })),
  ];
  return uniqBy(resources, ({ id }) => id).filter(({ id }) => ids.includes(id));
}

async function carryOut({ context, conclude, scope, findings, resources }: Job, inputs: Inputs): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const open = await withUnfinishedRepairs(resources, context);
  // Only later calls show that a rule which is not live was made and dropped since, and the events given may lack them.
  const upToDate = withHistory(context, historyIn(scope, inputs));
  for (const resource of open) outcomes.push(...(await conclude(await resumeRepairs(resource, upToDate))));
  for (const finding of findings) {
    const remedies = finding.remedies.filter(({ kind }) => kind !== 'remove-stand-ins');
    const restores = remedies.some(({ kind }) => kind === 'restore');
    outcomes.push(...(await conclude(await repairFinding({ ...finding, remedies }, restores ? upToDate : context))));
  }
  return outcomes;
}

/** A file that cannot be read is a slip that the user can mend, and it may be just what would forbid a step. */
async function refuseUnreadFiles({ notChecked, states }: Inputs): Promise<void> {
  const local = (await states()).unreadable.filter(({ name }) => !isRemote(name));
  const [unread] = [
    ...notChecked.filter(({ fails }) => fails),
    ...local.map(({ name, reason }) => ({ what: name, reason })),
  ];
  if (unread) throw new InputError(`Nothing is done without ${unread.what}: ${unread.reason}`);
}

const isFindingId = (word: string): boolean => /^[0-9a-f]{12}$/.test(word) && !existsSync(word);

export async function runRepair(words: string[], given: RepairOptions): Promise<void> {
  const [[id], rest] = partition(words, isFindingId);
  const options = { ...given, finding: given.finding ?? id };
  const { finding, since } = options;
  if (words.length === 0 && !finding && since === undefined)
    throw new InputError(
      "Give a finding's id, a resource's id, - for Terraform's output, --since 2h, or CloudTrail files",
    );
  const run = rest.includes('-') ? await runOnStandardInput('or events') : undefined;
  const [ids, files] = partition(
    run ? without(rest, '-') : rest,
    (word) => !existsSync(word) && clueOf(word) !== undefined,
  );
  const clues = ids.flatMap((word) => clueOf(word) ?? []);
  const inputs = await sourcesFor(options, rest, 'folder');
  const recalled = finding && rest.length === 0 && since === undefined ? await recall(finding) : undefined;
  const calls = [
    ...(recalled ?? []),
    ...(files.length > 0 ? await callsInFiles(files, inputs) : []),
    ...(since === undefined ? [] : await callsSince(since, inputs)),
    ...(run ? (await callsOfApply(run, inputs, options)).calls : []),
    ...(clues.length > 0 ? await (await import('./why/ask-aws.ts')).callsOfClues(clues, inputs) : []),
  ];
  await refuseUnreadFiles(inputs);
  const isStored = finding && rest.length === 0 && since === undefined && !recalled;
  const jobs = isStored ? [await jobOfFinding(finding, inputs, options)] : [];
  for (const { scope, calls: own } of splitByScope(calls)) jobs.push(await jobOfCalls(scope, own, inputs, options));

  const outcomes: Outcome[] = [];
  for (const job of jobs) outcomes.push(...(await carryOut(job, inputs)));
  const unrepaired = jobs
    .flatMap((job) => job.findings)
    .filter(
      (finding) =>
        finding.remedies.length === 0 &&
        finding.severity !== 'info' &&
        !isSuppressed(finding, inputs.config, Date.now()),
    );
  for (const { cause, resource } of unrepaired)
    say(`${cause} on ${resource.id} has no repair. \`tfmedic diagnose\` gives its fix.`);
  for (const { what, reason } of uniqBy(inputs.notChecked, ({ what }) => what)) say(`Not checked: ${what}. ${reason}`);
  if (outcomes.every(({ outcome }) => outcome === 'needless')) say('There is nothing to repair.');
  endWith(outcomes);
  if (outcomes.length === 0) process.exitCode = Number(unrepaired.length > 0);
  if (run && outcomes.length === 0) refuseGreen(run);
}

export async function runUndo(id: string, options: SourceOptions & Consent): Promise<void> {
  const given = await sourcesFor(options, [], 'folder');
  const repair = await getRepair((await openSession({}, given, {})).context.store, id);
  if (!repair)
    throw new InputError(`No repair ${id} is in the journal. Give the --region and --profile that it was made with`);
  // Only a state shows an apply that made no call, so with none given, those that the repair read are read again.
  const state = repair.revisions
    ?.map(({ source }) => source)
    .filter((source) => isRemote(source) || existsSync(source));
  const hasStates = options.state || given.config.states.length > 0;
  const inputs = hasStates ? given : await sourcesFor({ ...options, state }, [], 'folder');
  await refuseUnreadFiles(inputs);
  // A local journal holds the repairs of every account and region.
  const scope = { account: repair.finding?.account, region: repair.region };
  const { context, conclude } = await openSession(scope, inputs, options);
  endWith(await conclude(await undo(repair, context)));
}
