import type { Scope } from '../model/call.ts';
import { InputError } from '../model/errors.ts';
import { type Account, idsIn, type Live } from '../model/live.ts';
import { type Snapshot, snapshotOf } from '../sources/account/snapshot.ts';

/** Told why an account and region is judged without its live resources. */
type OnUncovered = (reason: string) => void;

/** EC2, unless the credentials are another account's: every resource would look deleted there. */
export function liveAccountOf(scope: Scope, ec2: Account, onUncovered: OnUncovered): Account {
  return {
    ...ec2,
    async read(needs) {
      const live = await ec2.read(needs);
      const reached = scope.account && live.account;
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
  onRead: (isCovered: boolean) => void,
  mustHold?: string[],
): Account {
  return {
    settled: true,
    async read(needs) {
      const snapshot = snapshotOf(snapshots, scope);
      const live = await snapshot.read(needs);
      const held = mustHold && !(snapshot.account && snapshot.region) ? new Set(idsIn(live)) : undefined;
      const isCovered = snapshots.includes(snapshot) && (!held || mustHold?.some((id) => held.has(id)) === true);
      onRead(isCovered);
      return isCovered ? live : {};
    },
  };
}

/** A report goes on without an account that cannot be read. */
export function orUnread(account: Account, onUncovered: OnUncovered): Account {
  function unread(error: unknown): Live {
    if (!(error instanceof InputError)) throw error;
    onUncovered(`${error.message.replace(/\.$/, '')}. To do without the account, give --offline or --snapshot.`);
    return {};
  }
  return { ...account, read: (needs) => account.read(needs).catch(unread) };
}
