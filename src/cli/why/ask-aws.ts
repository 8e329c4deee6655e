import { setTimeout as sleep } from 'node:timers/promises';
import { explainAwsError, throwExplained } from '../../aws/errors.ts';
import { findDeployment } from '../../deploy/outputs.ts';
import type { Call } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import type { Clue } from '../../model/output.ts';
import { second } from '../../model/time.ts';
import { callsNamed, callsOn, type Lookup, recentCalls } from '../../sources/cloudtrail/lookup.ts';
import type { Inputs } from '../sources.ts';
import { say, showProgress } from '../stderr.ts';
import { callsBehind, idsOf, notInHistory, unanswered, unseen } from './clues.ts';

export interface Answer {
  stored: Finding[];
  calls: Call[];
}

const pollInterval = 15 * second;

async function storedFindings(clues: Clue[], { aws }: Inputs): Promise<Finding[]> {
  const outputs = await findDeployment(aws);
  if (!outputs) return [];
  const { dynamoStore } = await import('../../store/dynamodb.ts');
  const { openFindingsAbout } = await import('../../store/findings.ts');
  return openFindingsAbout(dynamoStore(outputs.store, aws), clues.flatMap(idsOf));
}

/** Either source will do: a person may have the right to read only one of them. */
async function askOnce(clues: Clue[], inputs: Inputs): Promise<Answer> {
  const doWithout = (what: string, error: unknown): never[] => {
    inputs.notChecked.push({ what, reason: explainAwsError(error) ?? throwExplained(error) });
    return [];
  };
  const stored = await storedFindings(clues, inputs).catch((error) => doWithout("the guard's findings", error));
  const calls = await callsAbout(unanswered(clues, stored), inputs.lookup).catch((error) =>
    stored.length > 0 ? doWithout("CloudTrail's event history", error) : throwExplained(error),
  );
  return { stored, calls };
}

/** The guard's findings, and the event history for what they leave open. Both lag the apply, hence `wait`. */
export async function askAws(clues: Clue[], inputs: Inputs, wait = 0): Promise<Answer> {
  for (const deadline = Date.now() + wait; ; await sleep(Math.min(pollInterval, wait))) {
    showProgress("Looking in the guard's findings and CloudTrail's event history");
    const { stored, calls } = await askOnce(clues, inputs).finally(showProgress);
    if (unseen(unanswered(clues, stored), calls).length === 0 || Date.now() >= deadline) return { stored, calls };
    say('Waiting for CloudTrail, which is some minutes late.');
  }
}

/** Only the event history has the calls that a repair starts from. */
export async function callsOfClues(clues: Clue[], inputs: Inputs): Promise<Call[]> {
  const calls = await callsAbout(clues, inputs.lookup).catch(throwExplained);
  const [missing] = unseen(clues, calls);
  if (missing) throw new InputError(`${idsOf(missing).join(', ')} ${notInHistory}. Or give Terraform's output with -`);
  const resources = new Set(clues.flatMap((clue) => callsBehind(clue, calls)).map(({ resource }) => resource));
  return calls.filter(({ resource }) => resources.has(resource));
}

/** For each kind of call. A request that has not arrived yet is searched for to this depth. */
const mostPages = 10;

/** A replacement deletes one connection and creates another, so its other half is filed under another id. */
const vpnLifecycle = ['CreateVpnConnection', 'DeleteVpnConnection'];

/** From the event history: the calls on the resources that the clues name or lead to. */
async function callsAbout(clues: Clue[], lookup: Lookup): Promise<Call[]> {
  // `callsBehind` indexes a list once, so this one is replaced and never added to.
  let calls: Call[] = [];
  const asked = new Set<string>();
  async function addCallsOn(resources: string[]): Promise<void> {
    for (const resource of resources) {
      if (!asked.has(resource)) calls = calls.concat((await callsOn(lookup, resource)).calls);
      asked.add(resource);
    }
  }

  await addCallsOn(clues.flatMap((clue) => clue.resources));

  // The history cannot be asked for a request id, only searched.
  let sought = unseen(clues, calls).filter((clue) => clue.requestId);
  const isLastSought = (call: Call): boolean => {
    sought = unseen(sought, [call]);
    return sought.length === 0;
  };
  if (sought.length > 0) calls = calls.concat((await recentCalls(lookup, { mostPages, until: isLastSought })).calls);
  await addCallsOn(clues.flatMap((clue) => callsBehind(clue, calls)).map((call) => call.resource));

  if ([...asked].some((resource) => /^(vpn|cgw)-/.test(resource)))
    calls = calls.concat((await callsNamed(lookup, vpnLifecycle, { mostPages })).calls);
  return calls;
}
