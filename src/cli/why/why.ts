import { noop, uniqBy, without } from 'es-toolkit';
import { type Verdict, worstFirst } from '../../engine/judge.ts';
import { diagnose, splitByScope } from '../../engine/verdicts.ts';
import { verify } from '../../engine/verify.ts';
import { inOrder, isAdd } from '../../families/index.ts';
import type { Call } from '../../model/call.ts';
import type { Unchecked } from '../../model/coverage.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Clue } from '../../model/output.ts';
import type { Report } from '../../report/report.ts';
import { nameOfError, type Run } from '../../sources/output/error-text.ts';
import { isRootModule } from '../../sources/terraform/folder.ts';
import { conclude } from '../conclude.ts';
import { callsInFiles, diagnoseScopes } from '../diagnose.ts';
import { printReport } from '../output.ts';
import { remember } from '../recent.ts';
import { codeIn, type Inputs, type JudgingOptions, sourcesFor } from '../sources.ts';
import { say } from '../stderr.ts';
import { callsOfApply } from './apply.ts';
import { callsBehind, clueOf, idsOf, isAbout, notInHistory, unanswered, unseen } from './clues.ts';
import { refuseGreen, runOnStandardInput } from './output.ts';

type WhyOptions = JudgingOptions & { events?: string[]; wait?: number; plan?: string };

/** Other resources may be among the calls, and their findings answer another question. */
function only(verdicts: Verdict[], clues: Clue[], all: Call[]): Verdict[] {
  const resources = new Set([
    ...resourcesBehind(clues, all),
    ...all.flatMap((call) => (call.fromOutput ? call.resource : [])),
  ]);
  const asked = new Set(all.flatMap((call) => (resources.has(call.resource) ? call.id : [])));
  return verdicts.map((verdict) => {
    // A call that gives a group by name is filed under that group's id.
    const subjects = verdict.evidence.subjects.filter(({ calls }) => calls.some(({ id }) => asked.has(id)));
    const ids = new Set([...resources, ...asked, ...subjects.map(({ id }) => id)]);
    return {
      ...verdict,
      findings: verdict.findings.filter((finding) => isAbout(finding, ids)),
      pending: verdict.pending.filter(({ finding }) => isAbout(finding, ids)),
    };
  });
}

const resourcesBehind = (clues: Clue[], calls: Call[]): string[] =>
  clues.flatMap((clue) => [...clue.resources, ...callsBehind(clue, calls).map((call) => call.resource)]);

async function aboutIds(clues: Clue[], inputs: Inputs, options: WhyOptions): Promise<Report> {
  const { events } = options;
  if (inputs.offline && !events) throw new InputError('With --snapshot or --offline, give the calls with --events');
  const { stored, calls: found } = events
    ? { stored: [], calls: await callsInFiles(events, inputs) }
    : await (await import('./ask-aws.ts')).askAws(clues, inputs, options.wait);
  const calls = inOrder(found);
  const open = unanswered(clues, stored);
  const report = await conclude('why', inputs, options.lockTimeout, async () =>
    only(await diagnoseScopes(calls, inputs), open, calls),
  );
  const findings = uniqBy([...report.findings, ...stored], ({ id }) => id).sort(worstFirst);
  const reason = events ? 'is not in the events that were given' : `${notInHistory}. Try --wait 10m or --region`;
  const missing = unseen(open, calls).map((clue) => ({ what: idsOf(clue).join(', '), reason }));
  if (missing[0] && findings.length === 0) throw new InputError(`${missing[0].what} ${reason}`);
  const behind = {
    what: 'the last 15 minutes',
    reason:
      "CloudTrail's event history may be that far behind. After an apply, give its output to tfmedic why -. tfmedic audit shows what is wrong now.",
  };
  return { ...report, findings, notChecked: [...missing, ...(events ? [] : [behind]), ...report.notChecked] };
}

/** Each error that no finding explains. */
function uncovered(
  { clues, others, operations }: Run,
  calls: Call[],
  findings: Finding[],
  hasPlan: boolean,
): Unchecked[] {
  const explained = new Set(findings.flatMap(({ resource, addresses }) => [resource.id, ...addresses]));
  const isExplained = (clue: Clue): boolean =>
    [...resourcesBehind([clue], calls), clue.address ?? ''].some((one) => explained.has(one));
  const edited = new Set(operations.flatMap(({ address, verb }) => (verb === 'create' ? [] : address)));
  const removers = new Set(calls.flatMap(({ address, action }) => (isAdd(action) ? [] : address)));
  const named = (clue: Clue): string => `Terraform's error "${nameOfError(clue)}"`;
  const isBlind = ({ incomplete, fromOutput, action }: Call): boolean => !!incomplete && !!fromOutput && isAdd(action);
  // An edit revokes first, and the output does not say what.
  const isCutUnseen = ({ address, error, action, fromOutput }: Call): boolean =>
    !hasPlan &&
    !!fromOutput &&
    !!error &&
    // A route or an association is changed in one call.
    (action === 'authorize' || action === 'add-acl-rule') &&
    edited.has(address ?? '') &&
    !removers.has(address);
  return [
    ...calls.filter(isCutUnseen).map(({ address }) => ({
      what: `what ${address} revoked before it failed`,
      reason: 'That traffic is cut, and only the plan or CloudTrail shows it. Give --plan, or --wait 10m.',
    })),
    ...others.map((clue) => ({
      what: named(clue),
      reason: 'It names no failed call on a security group, a VPN connection, a route or a network ACL.',
    })),
    ...clues.flatMap((clue) =>
      isExplained(clue) ? [] : { what: named(clue), reason: 'No cause fits it now. It may have been mended since.' },
    ),
    ...calls.filter(isBlind).map(({ address, resource }) => ({
      what: `the rules that ${address ?? resource} asks for`,
      reason: 'Neither the output nor the source shows them. Give --plan.',
    })),
  ];
}

async function aboutRun(run: Run, inputs: Inputs, options: WhyOptions): Promise<Report> {
  const { wait, lockTimeout } = options;
  if (run.clues.length === 0 && !options.plan)
    say('The text holds no error about a security group, a VPN connection, a route or a network ACL.');
  const waited =
    wait && !inputs.offline ? (await (await import('./ask-aws.ts')).askAws(run.clues, inputs, wait)).calls : undefined;
  const events = options.events ? await callsInFiles(options.events, inputs) : waited;
  const isMoot = run.clues.length === 0 && !options.plan;
  const { calls = [], scope = {}, plan = undefined } = isMoot ? {} : await callsOfApply(run, inputs, options, events);
  const passed = run.clues.length + run.others.length === 0;

  async function judge(): Promise<Verdict[]> {
    // The apply has ended, so nothing is left to settle. The event history has been asked already.
    const asking = splitByScope(calls).map(({ scope, calls }) =>
      diagnose(calls, { ...inputs.toJudge(scope), history: undefined }, Number.POSITIVE_INFINITY),
    );
    const verdicts = only(await Promise.all(asking), run.clues, calls);
    const told = verdicts.flatMap(({ findings }) => findings);
    return plan ? [...verdicts, await verify(plan, inputs.toJudge(scope), told, passed)] : verdicts;
  }
  const report = await conclude('why', inputs, lockTimeout, judge);
  const findings = uniqBy(report.findings, ({ id }) => id);
  return {
    ...report,
    findings,
    notChecked: [...uncovered(run, calls, findings, plan !== undefined), ...report.notChecked],
  };
}

const together = (one: Report, other: Report): Report => ({
  ...one,
  findings: uniqBy([...one.findings, ...other.findings], ({ id }) => id).sort(worstFirst),
  notChecked: uniqBy([...one.notChecked, ...other.notChecked], ({ what }) => what),
  evidence: [...one.evidence, ...other.evidence],
});

/** Uses the time that the apply in the pipe takes. Parsed files are kept by their text. */
async function getReady({ terraformDir = '.', offline, snapshot }: WhyOptions): Promise<void> {
  if (isRootModule(terraformDir)) await codeIn(terraformDir);
  if (!offline && !snapshot) await import('../../sources/account/ec2-calls.ts');
}

export async function runWhy(args: string[], options: WhyOptions): Promise<void> {
  const clues = without(args, '-').map(clueOf);
  if (!clues.every((clue) => clue !== undefined))
    throw new InputError(
      "Give a request id, the id of a group, VPN connection, route table, subnet or network ACL, or - for Terraform's output",
    );
  if (options.plan && !args.includes('-')) throw new InputError("--plan goes with Terraform's output. Give - too");
  // An error comes again later. Now it would close the pipe, and so stop the apply.
  if (args.includes('-')) getReady(options).catch(noop);
  // First, since the apply in the pipe is still writing its state.
  const run = args.includes('-') ? await runOnStandardInput() : undefined;
  const inputs = await sourcesFor(options, [...args, ...(options.events ?? []), options.plan ?? ''], 'folder');
  const ofRun = run && (await aboutRun(run, inputs, options));
  const ofIds = clues.length > 0 ? await aboutIds(clues, inputs, options) : undefined;
  const report = ofRun && ofIds ? together(ofRun, ofIds) : (ofRun ?? ofIds);
  if (!report) return;
  await remember(report);
  await printReport(report, options, inputs);
  if (!run) return;
  refuseGreen(run);
  // A question to CloudTrail that is still open would keep the process alive.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
