import type { AwsSettings } from '../aws/settings.ts';
import type { Scope } from '../model/call.ts';
import type { Account, Live } from '../model/live.ts';
import { ec2Account } from '../sources/account/ec2.ts';
import { type Snapshot, snapshotOf } from '../sources/account/snapshot.ts';

/** Told why an account and region is judged without its live resources. */
type OnUncovered = (reason: string) => void;

function idsIn({ groups = [], vpns = [], tables = [] }: Live): Set<string> {
  return new Set([...groups, ...vpns, ...tables].map(({ id }) => id));
}

/** EC2, unless the credentials are another account's: every resource would look deleted there. */
export function liveAccountOf(scope: Scope, aws: AwsSettings, onUncovered: OnUncovered): Account {
  const ec2 = ec2Account(aws);
  return {
    ...ec2,
    async read(needs) {
      const live = await ec2.read(needs);
      const reached =
        scope.account && (live.account ?? (await (await import('./caller-account.ts')).callerAccount(aws)));
      if (!reached || reached === scope.account) return live;
      onUncovered(`The credentials are for account ${reached}. Give a --profile or --role for this one.`);
      return {};
    },
  };
}

/**
 * A snapshot need not say where it was taken. Where that leaves a choice, `mustHold` gives resources of this scope,
 * and one of them proves it.
 */
export function savedAccountOf(
  scope: Scope,
  snapshots: Snapshot[],
  onUncovered: OnUncovered,
  mustHold?: string[],
): Account {
  return {
    settled: true,
    async read(needs) {
      const snapshot = snapshotOf(snapshots, scope);
      const live = await snapshot.read(needs);
      const held = mustHold && !(snapshot.account && snapshot.region) ? idsIn(live) : undefined;
      if (snapshots.includes(snapshot) && (!held || mustHold?.some((id) => held.has(id)))) return live;
      onUncovered('No snapshot is of this account and region.');
      return {};
    },
  };
}
