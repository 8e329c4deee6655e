import { uniqBy } from 'es-toolkit';
import { type Verdict, worstFirst } from '../../engine/judge.ts';
import { inOrder } from '../../families/index.ts';
import type { Call } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import type { Clue } from '../../sources/output/error-text.ts';
import { conclude } from '../conclude.ts';
import { callsInFiles, diagnoseScopes } from '../diagnose.ts';
import { printReport } from '../output.ts';
import { type Inputs, type JudgingOptions, sourcesFor } from '../sources.ts';
import { say } from '../stderr.ts';
import { callsBehind, cluesOf, idsOf, isAbout, unanswered, unseen, withAddresses } from './clues.ts';

type WhyOptions = JudgingOptions & { events?: string[]; wait?: number };

/** Other resources may be among the calls, and their findings answer another question. */
async function verdictsAbout(clues: Clue[], calls: Call[], inputs: Inputs): Promise<Verdict[]> {
  const resources = new Set(
    clues.flatMap((clue) => [...clue.resources, ...callsBehind(clue, calls).map((call) => call.resource)]),
  );
  const ids = [...resources, ...calls.filter((call) => resources.has(call.resource)).map((call) => call.id)];
  return (await diagnoseScopes(withAddresses(calls, clues), inputs)).map((verdict) => ({
    ...verdict,
    findings: verdict.findings.filter((finding) => isAbout(finding, ids)),
    pending: verdict.pending.filter(({ finding }) => isAbout(finding, ids)),
  }));
}

export async function runWhy(args: string[], options: WhyOptions): Promise<void> {
  const { events } = options;
  // First, since the apply in the pipe is still writing its state.
  const clues = await cluesOf(args);
  const inputs = await sourcesFor(options, [...args, ...(events ?? [])]);
  if (inputs.offline && !events) throw new InputError('With --snapshot or --offline, give the calls with --events');
  if (clues.length === 0) say('The text holds no error about a security group, VPN connection or route propagation.');

  const { stored, calls: found } =
    events || clues.length === 0
      ? { stored: [], calls: await callsInFiles(events ?? [], inputs) }
      : await (await import('./ask-aws.ts')).askAws(clues, inputs, options.wait);
  const calls = inOrder(found);
  const open = unanswered(clues, stored);
  const report = await conclude('why', inputs, options.lockTimeout, () => verdictsAbout(open, calls, inputs));
  const findings = uniqBy([...report.findings, ...stored], ({ id }) => id).sort(worstFirst);

  const reason = events
    ? 'is not in the events that were given'
    : "is not in this account and region's event history, which is minutes late. Try --wait 10m or --region";
  const missing = unseen(open, calls).map((clue) => ({ what: idsOf(clue).join(', '), reason }));
  if (missing[0] && findings.length === 0) throw new InputError(`${missing[0].what} ${reason}`);
  await printReport({ ...report, findings, notChecked: [...missing, ...report.notChecked] }, options, inputs);
}
