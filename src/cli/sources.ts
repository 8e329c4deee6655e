import { memoize, partition } from 'es-toolkit';
import { type AwsSettings, accountOfArn } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import type { Sources } from '../engine/verdicts.ts';
import type { Scope } from '../model/call.ts';
import { describeScope } from '../model/coverage.ts';
import { noStates, type States } from '../model/declaration.ts';
import { InputError } from '../model/errors.ts';
import type { Report } from '../report/report.ts';
import { identifiedAccount } from '../sources/account/ec2.ts';
import { readSnapshots, type Snapshot } from '../sources/account/snapshot.ts';
import { eventHistory, type Lookup, lookupHistory } from '../sources/cloudtrail/lookup.ts';
import type { Code } from '../sources/hcl/source.ts';
import { isUnit } from '../sources/terraform/folder.ts';
import { isRemote, nameOfSource, type StateSource } from '../sources/terraform/state-source.ts';
import type { Choices } from '../sources/terraform/states.ts';
import { liveAccountOf, orUnread, savedAccountOf } from './accounts.ts';
import { ownState, rootFolder } from './folder.ts';
import type { ReportOptions } from './output.ts';

export interface SourceOptions {
  state?: string[];
  snapshot?: string[];
  offline?: boolean;
  config?: string;
  terraformDir?: string;
  profile?: string;
  region?: string;
  role?: string[];
  baseline?: string;
  writeBaseline?: string;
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
  lookupIn(scope: Scope): Lookup;
  /** The sources of one account and region. For `mustHold`, see `savedAccountOf`. */
  in(scope: Scope, mustHold?: string[]): Sources;
  /** The same for a report, which goes on without an account that cannot be read. */
  toJudge(scope: Scope, mustHold?: string[]): Sources;
  code?: Code;
  /** Grows as sources turn out to be unavailable. */
  notChecked: Report['notChecked'];
}

/**
 * `others` are the command's own input files, since only one input in all can be standard input. The Terraform source
 * is that of a state or, in a check, of the plan. With `folder`, it and its state are looked for where none is named.
 */
export async function sourcesFor(
  options: SourceOptions,
  others: string[] = [],
  sourceIsOf: 'state' | 'folder' | 'plan' = 'state',
): Promise<Inputs> {
  const { state = [], snapshot = [], role: givenRoles = [], profile, region } = options;
  if ([...others, ...state, ...snapshot, options.config].filter((source) => source === '-').length > 1)
    throw new InputError('Only one input can be standard input (-). Save the others to files');
  const config = await loadConfig(options.config, options.writeBaseline ? [] : options.baseline);
  const offline = Boolean(options.offline) || snapshot.length > 0;
  const aws = { profile, region };
  const notChecked: Inputs['notChecked'] = [];
  const unread = (what: string) => (error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    notChecked.push({ what, reason: error.message, fails: true });
    return undefined;
  };
  const folder = sourceIsOf === 'folder' ? rootFolder(options) : options.terraformDir;
  const own = sourceIsOf === 'folder' && folder !== undefined && !offline ? ownState(folder, aws) : undefined;
  // Terragrunt has the source only once it has run.
  if (folder !== undefined && isUnit(folder)) await own?.ready;
  const code = await codeIn(folder).catch(unread('the source'));
  notChecked.push(...(code?.notChecked ?? []));
  const choices = { skipStates: config.skipStates, code: sourceIsOf === 'plan' ? undefined : code, own: own?.backend };
  const readStates = await openStates([...state, ...config.states], aws, offline, choices);
  let [states, snapshots = []] = await Promise.all([
    readStates(),
    readSnapshots(snapshot).catch(unread('the snapshot')),
  ]);

  function settingsFor({ account, region = aws.region }: Scope): AwsSettings {
    const roles = [...givenRoles, ...config.audit.roles];
    return { profile, region, role: account ? roles.find((role) => accountOfArn(role) === account) : givenRoles[0] };
  }

  // Rate limits are per account and region.
  const byPlace = { getCacheKey: ({ role, region }: AwsSettings) => `${role} ${region}` };
  const [lookupWith, accountWith] = [memoize(eventHistory, byPlace), memoize(identifiedAccount, byPlace)];

  const liveResourcesOf = (scope: Scope): string => `live resources of ${describeScope(scope)}`;
  const onUnread = (scope: Scope) => (reason: string) =>
    void notChecked.push({ what: liveResourcesOf(scope), reason, fails: true });

  // Snapshots rule out the regions that they lack, but one that covers nothing at all is the wrong one.
  let isAnyCovered = false;
  function onSnapshotRead(scope: Scope, isCovered: boolean): void {
    isAnyCovered ||= isCovered;
    if (isCovered) return;
    notChecked.push({
      what: liveResourcesOf(scope),
      reason: 'No snapshot is of this account and region.',
      get fails() {
        return !isAnyCovered;
      },
    });
  }

  function sourcesIn(scope: Scope, mustHold?: string[]): Sources {
    const shared = { states: async () => states, ruleQuota: config.ruleQuota };
    const onRead = (isCovered: boolean): void => onSnapshotRead(scope, isCovered);
    if (snapshots.length > 0) return { ...shared, account: savedAccountOf(scope, snapshots, onRead, mustHold) };
    if (offline) return shared;
    const settings = settingsFor(scope);
    const onFailure = (resource: string, reason: string): void => {
      notChecked.push({ what: `earlier calls on ${resource}`, reason });
    };
    const history = lookupHistory(settings, onFailure, lookupWith(settings));
    return {
      ...shared,
      account: liveAccountOf(scope, accountWith(settings), onUnread(scope)),
      history: async (resource) =>
        (await history(resource)).filter(({ account }) => account === (scope.account ?? account)),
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
    lookupIn: (scope) => lookupWith(settingsFor(scope)),
    in: sourcesIn,
    toJudge(scope, mustHold) {
      const { account, ...sources } = sourcesIn(scope, mustHold);
      return { ...sources, account: account && !offline ? orUnread(account, onUnread(scope)) : account };
    },
    code,
    notChecked,
  };
}

export async function codeIn(folder: string | undefined): Promise<Code | undefined> {
  return folder === undefined ? undefined : (await import('../sources/hcl/source.ts')).readCode(folder);
}

/** Offline, a remote state is unknown, which is not the same as empty. */
async function openStates(
  sources: StateSource[],
  aws: AwsSettings,
  offline: boolean,
  choices: Choices,
): Promise<() => Promise<States>> {
  const [unreachable, reachable] = partition(sources, (source) => offline && isRemote(source));
  const read =
    reachable.length > 0 || choices.own
      ? (await import('../sources/terraform/states.ts')).statesReader(reachable, aws, choices)
      : async () => noStates;
  const skipped = unreachable.map((source) => ({
    name: nameOfSource(source),
    reason: 'it is remote, and --snapshot or --offline allows no network call',
    ruledOut: true,
  }));
  const source = choices.code?.beside((await import('../sources/terraform/world.ts')).worldOf([]));
  return async () => {
    const states = await read();
    return { ...states, source, unreadable: [...states.unreadable, ...skipped] };
  };
}
