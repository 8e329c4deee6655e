import { uniq } from 'es-toolkit';
import { resourceTypes } from '../families/index.ts';
import { rules as family } from '../families/rule/index.ts';
import { rulesWithId } from '../families/rule/legacy-id.ts';
import { withoutKeys } from '../families/tunnel/calls.ts';
import { typeOf } from '../model/address.ts';
import { type Call, callsOf, isResourceId, type RuleCall } from '../model/call.ts';
import { allDeclarations, type Declaration, type States } from '../model/declaration.ts';
import { entriesWithout, sharedEntries } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import type { LiveGroup } from '../model/live.ts';
import type { Failure, Operation } from '../model/output.ts';
import type { Plan } from '../model/plan.ts';
import { directions, legacyRuleType, type Rule, toRule } from '../model/rule.ts';
import { digest } from '../model/stand-in.ts';
import { forecast } from './forecast/forecast.ts';

/** An apply as its output tells it, and what else is known of it. */
export interface Apply {
  operations: Operation[];
  failures: Failure[];
  /** As the apply has left them. */
  states: States;
  groups?: LiveGroup[];
  plan?: Plan;
}

/** A call without what the output cannot tell. `at` is its place in the output. */
type Draft = { at: number; address?: string; failure?: Failure } & Record<string, unknown> &
  Pick<Call, 'action' | 'resource'>;

const ruleDraft = (action: RuleCall['action'], rules: Rule[], at: number, address?: string): Draft[] =>
  rules[0]
    ? [
        {
          action,
          resource: rules[0].group,
          direction: rules[0].direction,
          rules,
          ruleIds: [],
          unmatched: [],
          at,
          address,
        },
      ]
    : [];

/** What each address of the applied stack holds and asks for, by the plan or else by the source. */
function stackOf({ states, plan, operations }: Apply) {
  const all = allDeclarations(states).filter(({ deposed }) => !deposed);
  // Stacks may share addresses, so the one whose source was given comes first.
  const byAddress = indexBy(
    all.toSorted((a, b) => Number(!a.state.source) - Number(!b.state.source)),
    ({ address }) => [address],
  );
  const held = (address = ''): Declaration | undefined => byAddress.get(address)?.[0];
  const changes = new Map(plan?.changes.map((change) => [change.address, change]));
  const source = states.readable.find((state) => state.source)?.source;
  const withIds = (rules: Rule[]): Rule[] =>
    rules.map((rule) => family.rehomed(rule, (id) => held(id)?.resource ?? id));
  const planned = plan
    ? indexBy(callsOf(forecast({ plan }).calls ?? [], 'revoke'), ({ address = '' }) => [address])
    : undefined;

  function wanted(address = ''): Rule[] | undefined {
    const { after } = changes.get(address) ?? {};
    const owner = held(address);
    if (after?.kind === 'rules' || after?.kind === 'group') return withIds(after.entries);
    const wishes = source?.wishesAt(address);
    if (wishes?.every(({ rules }) => rules)) return wishes.flatMap(({ rules = [] }) => rules);
    // A failed update leaves a group's resource with the rules that it wanted.
    return owner?.kind === 'group' ? owner.entries : undefined;
  }
  const groupOf = (address = ''): string | undefined =>
    [wanted(address)?.[0]?.group, source?.wishesAt(address)?.[0]?.group, held(address)?.resource].find(
      (id) => id && isResourceId(id),
    );
  const mentioned = operations.flatMap(({ address }) => groupOf(address) ?? []);
  return { held, wanted, groupOf, mentioned, revokesOf: (address: string) => planned?.get(address), changes };
}

/** The groups whose live rules tell what the output leaves out. Undefined where a failure does not say which it is on. */
export function groupsOf(apply: Apply): string[] | undefined {
  const { groupOf, mentioned } = stackOf(apply);
  const onRules = apply.failures.filter(({ action }) => ['authorize', 'revoke', 'modify-rules'].includes(action));
  const failed = onRules.map(
    ({ address, resources }) => groupOf(address) ?? resources.find((id) => id.startsWith('sg-')),
  );
  return failed.every((id) => id !== undefined) ? uniq([...failed, ...(apply.plan ? mentioned : [])]) : undefined;
}

function draftsOf(apply: Apply): Draft[] {
  const { operations, failures, groups } = apply;
  const { held, wanted, groupOf, revokesOf, changes } = stackOf(apply);
  const liveIn = (id: string): Rule[] | undefined => groups?.find((group) => group.id === id)?.rules;
  const unfinished = operations.filter(({ endsAt }) => endsAt === undefined);
  const heldRules = (address?: string): Rule[] => {
    const owner = held(address);
    return owner?.kind === 'rules' ? owner.entries : [];
  };

  /** The rule that a duplicate names, in the group and direction where it is live. */
  function named(failure: Failure, group: string | undefined): Rule[] {
    const direction = failure.direction ?? directions.find((one) => typeOf(failure.address ?? '').includes(one));
    const candidates = (group ? [group] : (groups ?? []).map(({ id }) => id)).flatMap((id) =>
      (direction ? [direction] : directions).flatMap((one) => failure.ruleIn(id, one) ?? []),
    );
    const live =
      candidates.length > 1
        ? candidates.filter((rule) => sharedEntries(liveIn(rule.group) ?? [], [rule])[0])
        : candidates;
    return live.length === 1 ? live : [];
  }

  function requested(failure: Failure, group: string | undefined): Rule[] {
    const { address, direction } = failure;
    const asked = wanted(address);
    if (!asked || resourceTypes.get(typeOf(address ?? ''))?.kind !== 'group') return asked ?? named(failure, group);
    const { before } = changes.get(address ?? '') ?? {};
    const revoked = revokesOf(address ?? '')?.flatMap(({ rules }) => rules) ?? [];
    // Inline rules are sent only where they differ from what the refresh saw.
    const had =
      before?.kind === 'group'
        ? entriesWithout(before.entries, revoked)
        : entriesWithout(liveIn(group ?? '') ?? [], named(failure, group));
    const sent = entriesWithout(asked, had);
    return sent.filter((rule) => rule.direction === (direction ?? sent[0]?.direction));
  }

  function failed(failure: Failure): Draft {
    const { action, resources, text = '' } = failure;
    const isOnGroup = (one: Operation): boolean =>
      one.verb === 'destroy' && resources.includes(held(one.address)?.resource ?? '');
    const [only, another] = unfinished.filter((one) =>
      failure.address ? one.address === failure.address : action === 'revoke' && isOnGroup(one),
    );
    const address = failure.address ?? (another ? undefined : only?.address);
    const idLike = (prefix: string): string => new RegExp(`\\b${prefix}-[0-9a-f]+`).exec(text)?.[0] ?? '';
    const group = groupOf(address) ?? resources.find((id) => id.startsWith('sg-'));
    const common = { action, address, failure, at: only ? only.startsAt + 0.5 : Number.MAX_SAFE_INTEGER };
    if (action === 'create-group')
      return {
        ...common,
        resource: resources[0] ?? address ?? '',
        name: resources[0] ?? '',
        vpc: idLike('vpc') || undefined,
        description: wantedDescription(address),
      };
    if (action === 'enable-propagation') return { ...common, resource: idLike('rtb'), gateway: idLike('vgw') };
    if (action !== 'authorize' && action !== 'revoke' && action !== 'modify-rules')
      return {
        ...common,
        resource: resources[0] ?? address ?? '',
        incomplete: action.includes('tunnel') || action === 'create-vpn',
        options: {},
        tunnels: [],
      };
    const protocol = wanted(address)?.[0]?.protocol;
    // The provider sends the revoke of a rule that it replaces under the new protocol.
    const misspelt = (rule: Rule): Rule =>
      protocol && typeOf(address ?? '') === legacyRuleType ? toRule({ ...rule, ...rule.written, protocol }) : rule;
    const rules =
      action === 'revoke'
        ? (revokesOf(address ?? '')?.[0]?.rules ?? heldRules(address).map(misspelt))
        : requested({ ...failure, address }, group);
    const resource = rules[0]?.group ?? group ?? address ?? '';
    if (action === 'modify-rules')
      return { ...common, resource, edits: rules.map((rule) => ({ ...rule, ...rule.written, id: only?.id })) };
    const direction = rules[0]?.direction ?? failure.direction ?? 'ingress';
    return { ...common, resource, direction, rules, ruleIds: [], unmatched: [], incomplete: rules.length === 0 };
  }

  function wantedDescription(address = ''): string | undefined {
    const { after } = changes.get(address) ?? {};
    return after?.kind === 'group' ? after.description : undefined;
  }

  const failedDrafts = failures.map(failed);
  const refused = failedDrafts.flatMap(({ action, rules, failure }) =>
    action === 'authorize' && failure ? { rules: rules as Rule[], failure } : [],
  );

  /** Without the plan, only its id tells what a destroyed resource had, or a duplicate that is not live any more. */
  function destroyed({ address, id = '' }: Operation): Rule[] {
    const found = refused.map(({ rules, failure }) => {
      if (id.startsWith('sgrule-')) return rulesWithId(id, rules);
      const live = liveIn(rules[0]?.group ?? '');
      const isRace = live && failure.code.endsWith('Duplicate') && typeOf(failure.address ?? '') === typeOf(address);
      return isRace && sharedEntries(live, rules).length === 0 ? rules : undefined;
    });
    return found.find(Boolean) ?? [];
  }

  const done = operations.flatMap((operation): Draft[] => {
    const { address, verb, startsAt, endsAt } = operation;
    const kind = resourceTypes.get(typeOf(address))?.kind;
    // A revoke that the provider sent under the wrong protocol has missed, whatever the output says.
    const revokes = (revokesOf(address) ?? []).flatMap(({ rules, error }) =>
      ruleDraft('revoke', rules, verb === 'destroy' ? (endsAt ?? 0) : startsAt, address).map((draft) => ({
        ...draft,
        error,
      })),
    );
    if (kind === 'group' && verb === 'modify') {
      const failure = failures.find((one) => one.address === address);
      const isSent = ({ direction }: Draft): boolean =>
        !failure || (failure.action === 'authorize' && (direction === 'ingress' || failure.direction === 'egress'));
      return revokes.filter(isSent);
    }
    if (kind !== 'rules' || endsAt === undefined) return [];
    if (verb === 'destroy') return apply.plan ? revokes : ruleDraft('revoke', destroyed(operation), endsAt, address);
    if (verb === 'create') return ruleDraft('authorize', heldRules(address), startsAt, address);
    const edits = heldRules(address).map((rule) => ({ ...rule, ...rule.written }));
    return edits[0]?.id ? [{ action: 'modify-rules', resource: edits[0].group, edits, at: endsAt, address }] : [];
  });

  // Of two creates that race, the one that passed came first.
  const isTwin = (draft: Draft, other: Draft): boolean =>
    other.action === 'authorize' &&
    sharedEntries((other.rules as Rule[]) ?? [], (draft.rules as Rule[]) ?? []).length > 0;
  const ordered = failedDrafts.map((draft) => ({
    ...draft,
    at: Math.max(draft.at, ...done.filter((other) => isTwin(draft, other)).map(({ at }) => at + 0.5)),
  }));
  return [...done, ...ordered].sort((a, b) => a.at - b.at);
}

/** The calls that an apply must have made, a second apart and ending at `now`. */
export function callsInOutput(apply: Apply, now: number): Call[] {
  const { states, plan } = apply;
  const known =
    plan?.state.toolchain ?? (states.readable.find(({ source }) => source) ?? states.readable[0])?.toolchain;
  return [...indexBy(draftsOf(apply), ({ resource }) => [resource]).values()].flatMap((drafts) =>
    drafts.map(({ at, failure, ...draft }, index) => {
      // Whether the provider stopped at a revoke that missed tells its age.
      const age =
        draft.action !== 'revoke'
          ? {}
          : failure
            ? { providerBelow: '4.24.0' }
            : { providerFrom: '4.24.0', providerBelow: undefined };
      const isAboutTunnels = draft.action.includes('vpn') || draft.action.includes('tunnel');
      const error = failure && {
        code: failure.code,
        message: isAboutTunnels ? withoutKeys(failure.code, failure.message, {}, true) : failure.message,
      };
      return {
        id: failure?.requestId ?? `output-${digest(JSON.stringify([draft, index]))}`,
        requestId: failure?.requestId,
        time: now - (drafts.length - index) * 1000,
        caller: {
          kind: 'terraform',
          name: 'Terraform',
          principal: 'this apply',
          session: 'this apply',
          toolchain: { ...known, ...age },
        },
        fromOutput: true,
        error,
        ...draft,
      } as Call;
    }),
  );
}
