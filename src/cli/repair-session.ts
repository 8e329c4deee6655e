import { setTimeout as wait } from 'node:timers/promises';
import { findDeployment } from '../deploy/outputs.ts';
import type { Call, Scope } from '../model/call.ts';
import { channelsOf } from '../notify/channels.ts';
import type { RepairContext } from '../repair/context.ts';
import { storedCalls } from '../repair/duties.ts';
import { adviceOf, announce, flagsFor, type Outcome, withoutSensitive } from '../repair/outcome.ts';
import { ec2Writer } from '../repair/requests.ts';
import { seeThrough } from '../repair/resume.ts';
import { printableText } from '../report/printable.ts';
import { ec2Account } from '../sources/account/ec2.ts';
import { dynamoStore } from '../store/dynamodb.ts';
import { localStore } from '../store/local.ts';
import { localFolder } from './recent.ts';
import type { Inputs } from './sources.ts';
import { say } from './stderr.ts';

export interface Consent {
  yes?: boolean;
  acceptRisk?: boolean;
}

export interface Session {
  context: RepairContext;
  /** Prints the outcomes, notifies the guard's channels, and waits out a pause between tunnels. Gives the last word. */
  conclude(outcomes: Outcome[]): Promise<Outcome[]>;
}

function describeOutcome({ outcome, kind, resource, finding, repair, ...said }: Outcome): string {
  const { text, risks, steps, instead = [] } = said;
  const title = [outcome.toUpperCase(), kind, resource, finding?.cause, repair && `repair ${repair}`];
  const body = [text, ...risks.map((risk) => `Risk: ${risk}`), ...steps, ...adviceOf(instead)]
    .join('\n')
    .replace(/^(?=.)/gm, '  ');
  return printableText(`${title.filter(Boolean).join('  ')}\n${body}\n\n`);
}

/** With the journal of this account and region's guard, or else with a local one. */
export async function openSession(
  scope: Scope,
  inputs: Inputs,
  { yes: approved = false, acceptRisk }: Consent,
  calls: Call[] = [],
): Promise<Session> {
  const aws = inputs.settingsFor(scope);
  const deployment = await findDeployment(aws);
  const folder = localFolder();
  const store = deployment ? dynamoStore(deployment.store, aws) : localStore(folder);
  const channels = deployment && approved ? channelsOf(inputs.config, { topic: deployment.topic, aws }) : [];
  const context: RepairContext = {
    actor: approved ? 'person' : 'preview',
    acceptsRisk: approved && acceptRisk,
    config: inputs.config,
    store,
    region: aws.region,
    account: inputs.in(scope).account ?? ec2Account(aws),
    write: ec2Writer(aws),
    states: approved ? inputs.rereadStates : inputs.states,
    calls: async (resource) => [...(await storedCalls(store, resource)), ...calls],
    wait,
  };

  async function tell(outcomes: Outcome[]): Promise<Outcome[]> {
    const states = await inputs.states();
    const shown = outcomes.map((outcome) => withoutSensitive(outcome, states));
    process.stdout.write(shown.map(describeOutcome).join(''));
    for (const { message } of await announce(shown, channels, store)) say(`A notice was not delivered: ${message}`);
    return outcomes;
  }

  return {
    context,
    async conclude(outcomes) {
      await tell(outcomes);
      if (!deployment && approved && outcomes.some(({ repair }) => repair))
        say(`No deployed guard was found, so the journal is in ${folder}`);
      const later = await Promise.all(outcomes.map((outcome) => seeThrough(outcome, context).then(tell)));
      return outcomes.flatMap((outcome, index) => later[index]?.at(-1) ?? outcome);
    },
  };
}

/**
 * Says how to take the steps that were only shown. The status is 0 when the steps went through, 1 when some were only
 * shown or were refused, and 2 when they could not go on.
 */
export function endWith(outcomes: Outcome[]): void {
  const has = (...kinds: Outcome['outcome'][]): Outcome[] => outcomes.filter(({ outcome }) => kinds.includes(outcome));
  for (const flags of new Set(has('dry-run', 'proposed').map(flagsFor).sort()))
    say(`Give ${flags} to make the calls that carry ${flags === '--yes' ? 'no' : 'a'} risk.`);
  process.exitCode = has('stopped', 'paused').length > 0 ? 2 : Number(has('refused', 'dry-run', 'proposed').length > 0);
}
