import { uniq } from 'es-toolkit';
import { kindAt } from '../../families/index.ts';
import { typeOf } from '../../model/address.ts';
import { entriesWithout, sharedEntries } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Live } from '../../model/live.ts';
import type { Failure, Operation } from '../../model/output.ts';
import { remembered } from '../../model/remembered.ts';
import { directions, legacyRuleType, type Rule, toRule } from '../../model/rule.ts';
import { type Applied, type Draft, groupOfFailure, isOnRules, liveRules, rulesHeldBy } from './applied.ts';
import { failedInSlot, slotFamilyOf } from './slots.ts';

type Details = Pick<Draft, 'resource' | 'rules'> & Record<string, unknown>;

const withoutGroup = ({ key, group }: Rule): string => key.slice(group.length);

const liveAlike = remembered(({ groups = [] }: Live) =>
  indexBy(
    groups.flatMap(({ rules }) => rules),
    (rule) => [withoutGroup(rule)],
  ),
);

/** The rule that a duplicate names, in the group and direction where it is live. */
function named(failure: Failure, known: string | undefined, live: Live): Rule[] {
  const direction = failure.direction ?? directions.find((one) => typeOf(failure.address ?? '').includes(one));
  const group = known ?? (live.groups?.length === 1 ? live.groups[0]?.id : undefined);
  const candidates = (direction ? [direction] : directions).flatMap((one) => failure.ruleIn(group ?? '', one) ?? []);
  if (group && direction) return candidates;
  const [only, another] = group
    ? sharedEntries(candidates, liveRules(live, group))
    : candidates.flatMap((rule) => liveAlike(live).get(withoutGroup(rule))?.slice(0, 2) ?? []);
  return only && !another ? [failure.ruleIn(only.group, only.direction) ?? only] : [];
}

function requested(failure: Failure, apply: Applied, live: Live): Rule[] {
  const { address = '', direction } = failure;
  const [asked, group] = [apply.wanted(address), groupOfFailure(apply, failure)];
  if (!asked || kindAt(address) !== 'group') return asked ?? named(failure, group, live);
  // Inline rules are sent only where they differ from what the refresh saw.
  const { before } = apply.changeAt(address) ?? {};
  const had =
    before?.kind === 'group'
      ? entriesWithout(
          before.entries,
          apply.revokesOf(address).flatMap(({ rules }) => rules),
        )
      : entriesWithout(liveRules(live, group), named(failure, group, live));
  const sent = entriesWithout(asked, had);
  return sent.filter((rule) => rule.direction === (direction ?? sent[0]?.direction));
}

/** The provider sends the revoke of a rule that it replaces under the new protocol. */
function revoked({ address = '', code }: Failure, { revokesOf, held, wanted }: Applied): Rule[] {
  const protocol = wanted(address)?.[0]?.protocol ?? 'another';
  const isMissed = code.endsWith('NotFound') && typeOf(address) === legacyRuleType;
  const sent = rulesHeldBy(held(address)).map((rule) =>
    isMissed ? toRule({ ...rule, ...rule.written, protocol }) : rule,
  );
  return revokesOf(address)[0]?.rules ?? sent;
}

function onRules(failure: Failure, operation: Operation | undefined, apply: Applied, live: Live): Details {
  const { action, address = '' } = failure;
  const rules = action === 'revoke' ? revoked(failure, apply) : requested(failure, apply, live);
  const resource = rules[0]?.group ?? groupOfFailure(apply, failure) ?? address;
  if (action === 'modify-rules')
    return { resource, edits: rules.map((rule) => ({ ...rule, ...rule.written, id: operation?.id })) };
  return {
    resource,
    direction: rules[0]?.direction ?? failure.direction ?? 'ingress',
    rules,
    ruleIds: [],
    unmatched: [],
    incomplete: rules.length === 0,
    // A per-rule resource has no other rule than the one that is named.
    isPartial: rules.length > 0 && !apply.wanted(address) && !typeOf(address).startsWith('aws_vpc_'),
  };
}

function onParent(
  { action, address, resources: [resource = address ?? ''], text = '' }: Failure,
  apply: Applied,
): Details {
  const idLike = (prefix: string): string | undefined => new RegExp(`\\b${prefix}-[0-9a-f]+`).exec(text)?.[0];
  const { after } = apply.changeAt(address) ?? {};
  if (action === 'create-group')
    return {
      resource,
      name: resource,
      vpc: idLike('vpc'),
      description: after?.kind === 'group' ? after.description : undefined,
    };
  if (action === 'enable-propagation' || action === 'disable-propagation')
    return { resource: idLike('rtb') ?? resource, gateway: idLike('vgw') ?? '' };
  return { resource, incomplete: action === 'modify-tunnel' || action === 'create-vpn', options: {}, tunnels: [] };
}

/** The operations that never ended, by address. The error of a destroy names none, so a destroy goes by its group too. */
const unfinished = remembered(({ operations, groupOf }: Applied) =>
  indexBy(operations, ({ address, verb, endsAt }) =>
    endsAt === undefined ? [address, (verb === 'destroy' && groupOf(address)) || []].flat() : [],
  ),
);

/** The call behind one of Terraform's errors. It comes where its operation starts, since errors are printed last. */
export function failedCall(told: Failure, apply: Applied, live: Live): Draft {
  const places = told.address ? [told.address] : told.action === 'revoke' ? uniq(told.resources) : [];
  const [first, another] = places.flatMap((place) => unfinished(apply).get(place) ?? []);
  const operation = another && !told.address ? undefined : first;
  const failure = { ...told, address: told.address ?? operation?.address };
  const family = slotFamilyOf(failure);
  const details = family
    ? failedInSlot(failure, family, apply, live)
    : isOnRules(failure)
      ? onRules(failure, operation, apply, live)
      : onParent(failure, apply);
  return {
    action: failure.action,
    address: failure.address,
    sensitive: apply.changeAt(failure.address)?.after?.sensitive,
    failure,
    at: operation?.startsAt ?? Number.MAX_SAFE_INTEGER,
    ...details,
  };
}
