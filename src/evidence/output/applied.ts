import { uniq } from 'es-toolkit';
import { entriesRead, familiesOf, ownEntries } from '../../families/index.ts';
import { rules } from '../../families/rule/index.ts';
import { type Call, callsOf, isResourceId, type RuleCall } from '../../model/call.ts';
import { allDeclarations, type Declaration, entriesHeldBy, type States } from '../../model/declaration.ts';
import type { Entry } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Live } from '../../model/live.ts';
import type { Slotted } from '../../model/network.ts';
import type { Failure, Operation } from '../../model/output.ts';
import type { Change, Plan } from '../../model/plan.ts';
import type { Rule } from '../../model/rule.ts';
import { entriesWished } from '../../model/source.ts';
import { forecast } from '../forecast/forecast.ts';

/** An apply as its output tells it, and what else is known of it. */
interface Apply {
  operations: Operation[];
  failures: Failure[];
  /** As the apply has left them. */
  states: States;
  plan?: Plan;
}

/** The same, address by address. */
export interface Applied extends Apply {
  held(address?: string): Declaration | undefined;
  changeAt(address?: string): Change | undefined;
  failureAt(address: string): Failure | undefined;
  /** By the plan, or else by the source. */
  wanted<E extends Entry = Rule>(address?: string): E[] | undefined;
  /** The parent that the source puts an address under. */
  wishedParent(address?: string): string | undefined;
  groupOf(address?: string): string | undefined;
  /** The calls that the plan leads to, and the revokes among them. */
  forecastOf(address?: string): Call[];
  revokesOf(address?: string): RuleCall[];
}

/** A call without what the output cannot tell. `at` is its place in the output. */
export interface Draft extends Pick<Call, 'action' | 'resource' | 'address' | 'error'> {
  at: number;
  failure?: Failure;
  rules?: Rule[];
  entry?: Slotted;
  [detail: string]: unknown;
}

export const rulesHeldBy = (owner: Declaration | undefined): Rule[] => (owner?.kind === 'rules' ? owner.entries : []);

export const liveRules = (live: Live, group = ''): Rule[] => entriesRead(rules, live, group) ?? [];

export function applied(apply: Apply): Applied {
  const { states, plan } = apply;
  // Stacks may share addresses, so the one whose source was given comes first.
  const all = allDeclarations(states).toSorted((a, b) => Number(!a.state.source) - Number(!b.state.source));
  const byAddress = indexBy(all, ({ address, deposed }) => (deposed ? [] : [address]));
  const held = (address = ''): Declaration | undefined => byAddress.get(address)?.[0];
  const changes = new Map(plan?.changes.map((change) => [change.address, change]));
  const failures = indexBy(apply.failures, ({ address = '' }) => [address]);
  const source = states.readable.find((state) => state.source)?.source;
  const planned = indexBy((plan && forecast({ plan }).calls) ?? [], ({ address = '' }) => [address]);

  function wanted<E extends Entry = Rule>(address = ''): E[] | undefined {
    const { after } = changes.get(address) ?? {};
    const family = familiesOf(after?.kind).at(-1);
    if (family && after && 'entries' in after)
      return ownEntries(family, after).map((entry) => family.rehomed(entry, (id) => held(id)?.resource ?? id) as E);
    const wished = entriesWished(source?.wishesAt<E>(address));
    if (wished) return wished;
    // A failed update leaves a group's resource with the rules that it wanted.
    const owner = held(address);
    return owner?.kind === 'group' || owner?.kind === 'acl' ? entriesHeldBy<E>(owner) : undefined;
  }

  return {
    ...apply,
    held,
    wanted,
    wishedParent: (address = '') => source?.wishesAt(address)?.[0]?.parent,
    forecastOf: (address = '') => planned.get(address) ?? [],
    changeAt: (address = '') => changes.get(address),
    failureAt: (address) => failures.get(address)?.[0],
    revokesOf: (address = '') => callsOf(planned.get(address) ?? [], 'revoke'),
    groupOf: (address = '') =>
      [wanted(address)?.[0]?.group, source?.wishesAt(address)?.[0]?.parent, held(address)?.resource].find(
        (id) => id?.startsWith('sg-') && isResourceId(id),
      ),
  };
}

export const isOnRules = ({ action }: Failure): boolean => ['authorize', 'revoke', 'modify-rules'].includes(action);

export const groupOfFailure = ({ groupOf }: Applied, { address, resources }: Failure): string | undefined =>
  groupOf(address) ?? resources.find((id) => id.startsWith('sg-'));

/** The groups whose live rules tell what the output leaves out. Undefined where a failure does not say which it is on. */
export function groupsOf(apply: Applied): string[] | undefined {
  const failed = apply.failures.filter(isOnRules).map((failure) => groupOfFailure(apply, failure));
  const changed = apply.plan ? apply.operations.flatMap(({ address }) => apply.groupOf(address) ?? []) : [];
  return failed.every((id) => id !== undefined) ? uniq([...failed, ...changed]) : undefined;
}
