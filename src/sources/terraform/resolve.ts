import { isEqual, memoize, uniq } from 'es-toolkit';
import { familiesOf, isHolderKind, resourceTypes } from '../../families/index.ts';
import { targetArguments, targetTypes } from '../../families/route/route.ts';
import { peerAttributes, ruleAttributes, trafficAttributes } from '../../families/rule/claims.ts';
import { isTrue, listOf, objectOf, objectsOf, textsOf, type Values } from '../../input/values.ts';
import { unknownIn } from '../../model/address.ts';
import { remembered } from '../../model/remembered.ts';
import { directions, legacyRuleType, unknownValue } from '../../model/rule.ts';
import { digest } from '../../model/stand-in.ts';
import { groupAttributes, networkBlocks } from './declarations.ts';
import type { Configuration, Planned, Reference, References } from './references.ts';

/** For each attribute that holds ids, the types of resource that they can be of. */
const idSources: [RegExp, RegExp][] = [
  [/security_group|^group_id$/, /^(aws_(default_)?|awscc_ec2_)security_group$/],
  [/^vpc_id$/, /^aws_(default_)?vpc$/],
  [/prefix_list_id/, /^aws_ec2_managed_prefix_list$/],
  [/^route_table_id$/, /^aws_(default_)?route_table$/],
  [/^network_acl_id$/, /^aws_(default_)?network_acl$/],
  [/^subnet_id$/, /^aws_(default_)?subnet$/],
  [/^(vpn_gateway_id|propagating_vgws)$/, /^aws_vpn_gateway$/],
  [/^customer_gateway_id$/, /^aws_customer_gateway$/],
  [/^transit_gateway_id$/, /^aws_ec2_transit_gateway$/],
  [new RegExp(`^(${targetArguments.join('|')})$`), targetTypes],
  [/_rule_ids$/, /^aws_vpc_security_group_\w+_rule$/],
];

/** They tie a resource to another, which is not its parent. */
export const linkAttributes = ['vpc_id', 'vpn_gateway_id', 'customer_gateway_id', 'transit_gateway_id'];
/** What these lists leave out is removed, so a part of one would be a false alarm. */
export const exhaustiveLists = ['propagating_vgws', 'ingress_rule_ids', 'egress_rule_ids'];

export function hasUnknown(marks: unknown): boolean {
  return marks === true || (typeof marks === 'object' && marks !== null && Object.values(marks).some(hasUnknown));
}

/** The addresses that stand for an unknown value. Undefined when something else could be what makes it unknown. */
function addressesFor(attribute: string, references: Reference[]): string[] | undefined {
  const [, types] = idSources.find(([name]) => name.test(attribute)) ?? [];
  const fits = ({ target }: Reference): boolean =>
    (types?.test(target.type) ?? false) && !target.resource.startsWith('data.');
  // Through a local, a VPC's or cluster's own group would do as well as a group resource.
  const mayHoldId = ({ target, attribute: member }: Reference): boolean =>
    target.resource.startsWith('data.') ||
    (member ?? JSON.stringify(target.unknown)).includes(attribute.replace(/^(source|referenced|vpc)_(?=sec)|s$/g, ''));
  const pending = references
    .filter(({ target, attribute = 'id' }) => hasUnknown(target.unknown[attribute]))
    .filter((reference) => !reference.indirect || fits(reference) || mayHoldId(reference));
  if (!pending.every(fits)) return undefined;
  return uniq(
    pending.map(({ target, attribute = 'id' }) =>
      attribute === 'id' ? (target.adopts ?? target.address) : `${target.address}.${attribute}`,
    ),
  );
}

const addressesIn = remembered((list: Reference[]) => memoize((attribute: string) => addressesFor(attribute, list)));

/** At least `most` of them, where there are as many. */
function candidatesAmong(references: References, attribute: string, most: number): string[] {
  const found = references.map((list) => addressesIn(list)(attribute));
  return found.every((some) => some !== undefined) ? uniq(found.flatMap((some) => some.slice(0, most))) : [];
}

export interface Resolved {
  /** `after`, with an address in place of each id that is unknown until the apply. */
  values: Values;
  /** The attributes that matter and could not be resolved. */
  unresolved: string[];
  /** Those of them without which nothing can be judged. The others have a value that equals no other. */
  lacking: string[];
}

export function resolve(planned: Planned, after: Values, configuration: Configuration): Resolved {
  const { address, type, unknown } = planned;
  const values = { ...after };
  const unresolved: string[] = [];
  const lacking: string[] = [];
  const expressions = objectOf(configuration.blockOf(planned).expressions);
  const candidates = (attribute: string, holder = attribute, most = Number.POSITIVE_INFINITY): string[] =>
    candidatesAmong(configuration.referencesOf(planned, holder), attribute, most);

  /** A choice among several candidates would be a guess. */
  function resolveOne(attribute: string): boolean {
    const [only, ...others] = candidates(attribute, attribute, 2);
    if (!only || others.length > 0) return false;
    values[attribute] = /_(id|arn)$/.test(attribute) ? only : [...textsOf(after[attribute]), only];
    return true;
  }

  /** True when every unknown member of the list has its address. */
  function resolveAll(attribute: string): boolean {
    const addresses = candidates(attribute);
    values[attribute] = [...textsOf(after[attribute]), ...addresses];
    // The provider hides a whole set for one unknown member. A new resource has nothing live to lose by that.
    const count =
      unknown[attribute] === true && unknown.id
        ? addresses.length
        : listOf(unknown[attribute]).filter(hasUnknown).length;
    return addresses.length > 0 && addresses.length === count;
  }

  /** A rule's ports and description need no id, so it is judged with a placeholder for one. */
  function withPlaceholder(holder: Values, attribute: string, owner = address): unknown {
    const placeholder = unknownIn(owner, attribute);
    return attribute.endsWith('s') ? [...textsOf(holder[attribute]), placeholder] : placeholder;
  }

  /** Rules of one module that take their group from nothing but the same single id are in the same group. */
  function sharedPlaceholder(attribute: string): string | undefined {
    const references = textsOf(objectOf(expressions[attribute]).references).join();
    const isShared = attribute === idAttribute && /^(local|var)\.\w+_id$/.test(references);
    return isShared ? unknownIn(planned.module || 'the root module', references) : undefined;
  }

  function leaveUnresolved(attribute: string): void {
    unresolved.push(attribute);
    if (kind !== 'rules' || trafficAttributes.includes(attribute)) lacking.push(attribute);
    else values[attribute] = sharedPlaceholder(attribute) ?? withPlaceholder(after, attribute);
  }

  function resolveRule(): void {
    const hasOtherPeer = isTrue(after.self) || peerAttributes.some((name) => [after[name]].flat().some(Boolean));
    // The provider computes these where the configuration leaves them unset.
    const isComputed = (name: string): boolean =>
      (name === 'source_security_group_id' || type.startsWith('awscc_')) &&
      (!expressions[name] || (hasOtherPeer && peerAttributes.includes(name)));
    const needed = ruleAttributes.filter((name) => name !== 'protocol' && hasUnknown(unknown[name]));
    needed.filter((name) => !isComputed(name) && !resolveOne(name)).forEach(leaveUnresolved);
    if (!unknown.protocol) return;
    // Two protocols that are unknown need not be the same.
    values.protocol = unknownValue + digest(address);
    unresolved.push('protocol');
  }

  function resolveInline(direction: string): void {
    const marks = objectsOf(unknown[direction]);
    const [only, ...others] = candidates('security_groups', direction, 2);
    const onlyGroups =
      marks.length > 0 && marks.every(({ security_groups, description, ...rest }) => !hasUnknown(rest));
    const isResolved = onlyGroups && only && others.length === 0;
    if (!isResolved) unresolved.push(direction);
    // A new group has no rule that a placeholder could seem to replace.
    const onlyPeers = marks.length > 0 && !marks.some((mark) => trafficAttributes.some((name) => mark[name]));
    if (!isResolved && !(onlyPeers && unknown.id)) return void lacking.push(direction);
    values[direction] = objectsOf(after[direction]).map((block, index) => {
      const names = peerAttributes.filter((name) => hasUnknown(marks[index]?.[name]));
      const filled = (name: string): unknown =>
        isResolved
          ? [...textsOf(block[name]), only]
          : withPlaceholder(block, name, `${address}.${direction}[${index}]`);
      return { ...block, ...Object.fromEntries(names.map((name) => [name, filled(name)])) };
    });
  }

  /** What a slot holds may stay unknown. Which slot it is may not. */
  const isValue = (name: string): boolean => targetArguments.includes(name) || name === 'route_table_id';

  function resolveSlot(name: string): void {
    if (resolveOne(name)) return;
    if (isValue(name)) values[name] = unknownIn(address, name);
    else leaveUnresolved(name);
  }

  function resolveSlots(argument: string): void {
    const marks = objectsOf(unknown[argument]);
    const open = marks.map((mark) => Object.keys(mark).filter((name) => mark[name]));
    if (marks.length === 0 || !open.flat().every(isValue)) {
      leaveUnresolved(argument);
      return;
    }
    const [only, another] = candidates('gateway_id', argument, 2);
    values[argument] = objectsOf(after[argument]).map((block, index) => {
      const filled = (name: string): string =>
        (!another && only) || unknownIn(`${address}.${argument}[${index}]`, name);
      return { ...block, ...Object.fromEntries((open[index] ?? []).map((name) => [name, filled(name)])) };
    });
  }

  const { kind = 'workload', idAttribute = 'id', attributes = [] } = resourceTypes.get(type) ?? {};
  const ownsId = isHolderKind(kind) || idAttribute === 'id';
  if (unknown.id && type !== legacyRuleType) values.id = address;
  if (unknown[idAttribute] && ownsId) values[idAttribute] = address;
  else if (unknown[idAttribute] && !resolveOne(idAttribute)) leaveUnresolved(idAttribute);

  // The provider plans a literal `= []` as unknown on a create.
  const isEmptyList = (name: string): boolean => isEqual(objectOf(expressions[name]).constant_value, []);
  const isSet = (name: string): boolean => hasUnknown(unknown[name]) && name in expressions && !isEmptyList(name);
  if (kind === 'rules') resolveRule();
  const isListed = (name: string): boolean => isSet(name) || (unknown[name] !== true && hasUnknown(unknown[name]));
  if (kind === 'group') directions.filter(isListed).forEach(resolveInline);
  const slotted = familiesOf(kind).find(({ slots }) => slots);
  if (slotted && isHolderKind(kind)) slotted.inlineArguments.filter(isListed).forEach(resolveSlots);
  else if (slotted) attributes.filter(isSet).forEach(resolveSlot);
  for (const name of linkAttributes
    .filter((name) => isSet(name) && !attributes.includes(name))
    .filter((name) => !resolveOne(name))) {
    if (kind === 'propagation') leaveUnresolved(name);
    // Only within its VPC can a group's name be taken.
    if (kind === 'group' && after.name) unresolved.push(name);
  }
  groupAttributes.filter(isSet).forEach(resolveAll);
  exhaustiveLists.filter((name) => isSet(name) && !resolveAll(name)).forEach(leaveUnresolved);
  const nested = networkBlocks.filter(isSet).flatMap((name) => candidates('security_group_ids', name));
  if (nested.length > 0) values.security_group_ids = nested;
  return { values, unresolved, lacking };
}
