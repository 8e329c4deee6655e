import pMap from 'p-map';
import { InputError } from '../model/errors.ts';
import type { Account, Needs } from '../model/live.ts';
import type { Channel } from '../notify/notice.ts';
import { describeTarget, ec2Account, targetsOf } from '../sources/account/ec2.ts';
import type { Listing } from '../sources/terraform/listing.ts';
import { locksOf, readState, statesAtOnce } from '../sources/terraform/states.ts';
import { attempt, type Check, failed, passed, type RoleReport, tried, warned } from './checks.ts';
import type { Runtime } from './runtime.ts';

/** Each state is let go as soon as it has been read. */
export async function checkStates(list: () => Promise<Listing>): Promise<Check[]> {
  const { stored, unreadable } = await list();
  let readable = 0;
  async function read(one: Listing['stored'][number]): Promise<void> {
    const { state, reason } = await readState(one, { keeps: () => false });
    if (reason) unreadable.push({ name: one.name, reason });
    if (state) readable++;
  }
  const [locks] = await Promise.all([locksOf(stored), pMap(stored, read, { concurrency: statesAtOnce })]);
  const faults = [...unreadable, ...locks.unreadable].map(({ name, reason }) => failed('states', `${name}: ${reason}`));
  if (faults.length > 0) return faults;
  return readable > 0
    ? [passed('states', `${readable} readable`)]
    : [warned('states', 'None was found, so findings name no Terraform address. List them under `states`.')];
}

async function checkChannel(channel: Channel): Promise<Check[]> {
  await channel.send({ kind: 'test' });
  return [passed(channel.name, 'Took a test message')];
}

/** Runs in a function, for `tfmedic doctor`: what counts is the deployed configuration and that function's rights. */
export async function selfCheck({ listStates, channels, config }: Runtime): Promise<Check[]> {
  const checks = await Promise.all([
    attempt('states', () => checkStates(listStates)),
    ...channels.map((channel) => attempt(channel.name, () => checkChannel(channel))),
  ]);
  const unfiltered =
    'With the format `plain` SNS drops the attributes, so a subscription that filters on them gets nothing.';
  return [...checks.flat(), ...(config.notify.sns.format === 'plain' ? [warned('sns', unfiltered)] : [])];
}

const nothing = (prefix: string): string[] => [`${prefix}-00000000000000000`];

/** Takes each Describe call once. */
const everyKind: Required<Needs> = {
  groups: nothing('sg'),
  everyGroup: false,
  interfacesOf: nothing('sg'),
  prefixLists: nothing('pl'),
  vpns: true,
  tables: nothing('rtb'),
  everyTable: false,
  acls: nothing('acl'),
  gateways: nothing('vgw'),
};

async function readEveryKind(account: Account): Promise<void> {
  const { refused } = await account.read(everyKind);
  if (refused) throw new InputError(`Access denied: ${refused.join(', ')}`);
}

export function tryEventHistory({ lookup }: Runtime): Promise<Check[]> {
  return tried('event history', () =>
    lookup({ attribute: { AttributeKey: 'EventId', AttributeValue: crypto.randomUUID() }, mostPages: 1 }),
  );
}

export function tryAuditTargets({ aws, config }: Runtime): Promise<Check[]> {
  return tried('audited regions', async () => {
    const { targets, notChecked } = await targetsOf(aws, config.audit.regions, config.audit.roles);
    for (const { what, reason } of notChecked) throw new InputError(`${what}: ${reason}`);
    const read = (target: (typeof targets)[number]) =>
      readEveryKind(ec2Account(target)).catch((error) =>
        Promise.reject(
          error instanceof InputError ? new InputError(`${describeTarget(target)}: ${error.message}`) : error,
        ),
      );
    await pMap(targets, read, { concurrency: 4 });
  });
}

/** The reads that every function which judges has a right to, and its own. */
export async function tryReads(runtime: Runtime, own: (runtime: Runtime) => Promise<Check[]>): Promise<RoleReport> {
  const { store, sources, listStates, channels, config } = runtime;
  const checks = await Promise.all([
    tried('table', () => store.list('due', 1)),
    tried('EC2', () => readEveryKind(sources.account)),
    attempt('states', () => checkStates(listStates)),
    own(runtime),
  ]);
  return { checks: checks.flat(), channels: channels.map(({ name }) => name), settleSeconds: config.settleSeconds };
}
