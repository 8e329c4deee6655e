import { memoize, partition } from 'es-toolkit';
import { type AwsSettings, accountOfArn } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import type { Sources } from '../engine/verdicts.ts';
import type { Scope } from '../model/call.ts';
import { noStates, type States } from '../model/declaration.ts';
import { InputError } from '../model/errors.ts';
import type { Report } from '../report/report.ts';
import { readSnapshots, type Snapshot } from '../sources/account/snapshot.ts';
import { eventHistory, type Lookup, lookupHistory } from '../sources/cloudtrail/lookup.ts';
import { isRemote, nameOfSource, type StateSource } from '../sources/terraform/state-source.ts';
import { liveAccountOf, savedAccountOf } from './accounts.ts';
import type { ReportOptions } from './output.ts';

export interface SourceOptions {
  state?: string[];
  snapshot?: string[];
  offline?: boolean;
  config?: string;
  profile?: string;
  region?: string;
  role?: string[];
}

export type JudgingOptions = SourceOptions & ReportOptions & { lockTimeout: number };

/** Where one run's evidence comes from. */
export interface Inputs {
  config: Config;
  aws: AwsSettings;
  settingsFor(scope: Scope): AwsSettings;
  offline: boolean;
  snapshots: Snapshot[];
  /** As last read. */
  states(): Promise<States>;
  rereadStates(): Promise<States>;
  /** The event history of the account and region that the options name. */
  lookup: Lookup;
  /** The sources of one account and region. For `mustHold`, see `savedAccountOf`. */
  in(scope: Scope, mustHold?: string[]): Sources;
  /** Grows as sources turn out to be unavailable. */
  notChecked: Report['notChecked'];
}

export function describeScope({ account, region }: Scope): string {
  return [account, region].filter(Boolean).join(' ') || 'the account';
}

/** The refusal for an account that cannot be read, with the way round it. */
export function orOffline({ message }: InputError): InputError {
  return new InputError(`${message.replace(/\.$/, '')}. To do without the account, give --offline or --snapshot.`);
}

/** `others` are the command's own input files, since only one input in all can be standard input. */
export async function sourcesFor(options: SourceOptions, others: string[] = []): Promise<Inputs> {
  const { state = [], snapshot = [], role: givenRoles = [], profile, region } = options;
  if ([...others, ...state, ...snapshot, options.config].filter((source) => source === '-').length > 1)
    throw new InputError('Only one input can be standard input (-). Save the others to files');
  const config = await loadConfig(options.config);
  const offline = Boolean(options.offline) || snapshot.length > 0;
  const aws = { profile, region };
  const readStates = await openStates([...state, ...config.states], aws, offline);
  let [states, snapshots] = await Promise.all([readStates(), readSnapshots(snapshot)]);
  const notChecked: Inputs['notChecked'] = [];

  function settingsFor({ account, region = aws.region }: Scope): AwsSettings {
    const roles = [...givenRoles, ...config.audit.roles];
    return { profile, region, role: account ? roles.find((role) => accountOfArn(role) === account) : givenRoles[0] };
  }

  // CloudTrail's rate limit is per account and region.
  const lookupWith = memoize(eventHistory, { getCacheKey: ({ role, region }: AwsSettings) => `${role} ${region}` });

  function sourcesIn(scope: Scope, mustHold?: string[]): Sources {
    const shared = { states: async () => states, ruleQuota: config.ruleQuota };
    const onUncovered = (reason: string): void => {
      notChecked.push({ what: `live resources of ${describeScope(scope)}`, reason });
    };
    if (snapshots.length > 0) return { ...shared, account: savedAccountOf(scope, snapshots, onUncovered, mustHold) };
    if (offline) return shared;
    const settings = settingsFor(scope);
    const onFailure = (resource: string, reason: string): void => {
      notChecked.push({ what: `earlier calls on ${resource}`, reason });
    };
    const history = lookupHistory(settings, onFailure, lookupWith(settings));
    return {
      ...shared,
      account: liveAccountOf(scope, settings, onUncovered),
      history: async (resource) => (await history(resource)).filter(({ account }) => account === scope.account),
    };
  }

  return {
    config,
    aws: settingsFor({}),
    settingsFor,
    offline,
    snapshots,
    states: async () => states,
    async rereadStates() {
      states = await readStates();
      return states;
    },
    lookup: lookupWith(settingsFor({})),
    in: sourcesIn,
    notChecked,
  };
}

/** Offline, a remote state is unknown, which is not the same as empty. */
async function openStates(sources: StateSource[], aws: AwsSettings, offline: boolean): Promise<() => Promise<States>> {
  const [unreachable, reachable] = partition(sources, (source) => offline && isRemote(source));
  const read =
    reachable.length > 0
      ? (await import('../sources/terraform/states.ts')).statesReader(reachable, aws)
      : async () => noStates;
  const skipped = unreachable.map((source) => ({
    name: nameOfSource(source),
    reason: 'it is remote, and --snapshot or --offline allows no network call',
  }));
  return async () => {
    const states = await read();
    return { ...states, unreadable: [...states.unreadable, ...skipped] };
  };
}
