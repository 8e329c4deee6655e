import { isEqual, pick, uniq } from 'es-toolkit';
import { argumentIn, inlineArgumentsOf, resourceTypes } from '../../families/index.ts';
import { blockRules } from '../../families/rule/claims.ts';
import { listOf, objectOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Declaration, StateInfo } from '../../model/declaration.ts';
import type { Entry } from '../../model/entry.ts';
import type { Scalar } from '../../model/fix.ts';
import type { Change, Plan } from '../../model/plan.ts';
import { legacyRuleType } from '../../model/rule.ts';
import { toDeclaration } from './declarations.ts';
import { fromSource, type PlanSource } from './from-source.ts';
import type { Configuration, Planned } from './references.ts';
import { exhaustiveLists, hasUnknown, resolve } from './resolve.ts';

/** What forces a replacement in the providers whose plans predate `replace_paths`. */
const forceNew = new Map([
  [legacyRuleType, /^(?!description$)/],
  ['aws_security_group', /^(name|name_prefix|description|vpc_id)$/],
  [
    'aws_vpn_connection',
    /^(type|static_routes_only|enable_acceleration|\w+_gateway_id|tunnel\d_(inside_\w*cidr|preshared_key))$/,
  ],
  ['aws_customer_gateway', /^(bgp_asn|ip_address|type|device_name|certificate_arn)$/],
  ['aws_instance', /^(ami|security_groups|subnet_id|key_name|user_data|availability_zone|private_ip)$/],
]);

const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

export function actionOf(actions: string[]): Change['action'] {
  if (actions.includes('create')) return actions.includes('delete') ? 'replace' : 'create';
  return (['update', 'delete', 'forget'] as const).find((action) => actions.includes(action)) ?? 'no-op';
}

/** An id belongs to one workspace, and a key or a sensitive value to no report. */
function settingsIn(values: Values, marks: unknown, names: string[]): Record<string, Scalar> {
  const isPlain = (name: string): boolean =>
    ['string', 'number', 'boolean'].includes(typeof values[name]) &&
    !objectOf(marks)[name] &&
    !/_(id|arn|key)$/.test(name);
  return pick(values, names.filter(isPlain)) as Record<string, Scalar>;
}

/** A plan does not show `ignore_changes`, except by keeping more than the configuration lists. */
function isIgnored(expression: unknown, value: unknown): boolean {
  const { constant_value } = objectOf(expression);
  const count = (items: unknown): number =>
    listOf(items).flatMap<unknown>((item) =>
      objectOf(item).cidr_blocks === undefined ? item : blockRules(objectOf(item), '', 'ingress'),
    ).length;
  return Array.isArray(constant_value) && count(value) > count(constant_value);
}

function withInline(
  after: Declaration,
  before: Declaration | undefined,
  isInlineIn: (argument: string, byType: boolean) => boolean,
  lacking: string[],
): Declaration {
  if (!('inline' in after)) return after;
  const inline = inlineArgumentsOf(after.kind).filter(
    (argument) => isInlineIn(argument, after.inline.includes(argument)) && !lacking.includes(argument),
  );
  const isInline = (entry: Entry): boolean => inline.includes(argumentIn(after.kind, entry) ?? '');
  const kept: Entry[] = before && 'inline' in before && before.resource === after.resource ? before.entries : [];
  const entries = [...after.entries.filter(isInline), ...kept.filter((entry) => !isInline(entry))];
  return { ...after, inline, entries } as Declaration;
}

/** One entry of `resource_changes`; no change for a resource that tfmedic has no use for. */
export function readChange(
  entry: Values,
  planned: Planned,
  configuration: Configuration,
  state: StateInfo,
  planSource?: PlanSource,
): { change?: Change; notChecked?: Plan['notChecked'][0] } {
  const { address, type } = planned;
  const raw = objectOf(entry.change);
  const actions = textsOf(raw.actions);
  const action = actionOf(actions);
  const createFirst = action === 'replace' && actions[0] === 'create';
  const [old, wanted] = [objectOf(raw.before), objectOf(raw.after)];
  const expressions = objectOf(configuration.blockOf(planned).expressions);
  const instance = { address, type, state, createBeforeDestroy: createFirst, deposed: entry.deposed !== undefined };

  const unknown = Object.keys(planned.unknown).filter((name) => hasUnknown(planned.unknown[name]));
  const differs = (name: string): boolean =>
    !(isEmpty(old[name]) && isEmpty(wanted[name])) && !isEqual(old[name], wanted[name]);
  const changed = action === 'no-op' ? [] : uniq([...Object.keys({ ...old, ...wanted }).filter(differs), ...unknown]);
  const creates = action === 'create' || action === 'replace';
  // The configuration does not show `dynamic` blocks, nor any before 1.1, so a value that the plan sets counts too.
  const isSet = (name: string): boolean =>
    name in expressions
      ? creates || changed.includes(name) || !isIgnored(expressions[name], wanted[name])
      : planned.unknown[name] !== true && (creates ? Array.isArray(wanted[name]) : changed.includes(name));
  function isInlineIn(argument: string, byType: boolean): boolean {
    const listing = state.source?.listingOf(address, argument);
    // A create sends what it lists, even under ignore_changes.
    if (listing === 'ignored') return creates && isSet(argument);
    return byType || (listing ? listing === 'inline' : isSet(argument));
  }

  const goes = action === 'delete' || action === 'forget';
  const known = planSource && !goes ? fromSource(planned, wanted, planSource) : { planned, after: wanted };
  // The old rule's revoke is sent with the protocol as the plan has it, whatever the source makes of it.
  if (action === 'replace' && planned.unknown.protocol) known.planned.unknown.protocol = true;
  const { values, unresolved, lacking } = goes
    ? { values: {}, unresolved: [], lacking: [] }
    : resolve(known.planned, known.after, configuration);
  // Where the whole of a resource's `ingress` is unknown, the plan does not say that a `dynamic` block fills it.
  const hidden = inlineArgumentsOf(resourceTypes.get(type)?.kind).filter(
    (name) =>
      !exhaustiveLists.includes(name) &&
      known.planned.unknown[name] &&
      state.source?.listingOf(address, name) === 'inline',
  );
  const before = raw.before && action !== 'create' ? toDeclaration(instance, old, raw.before_sensitive) : undefined;
  const declared = goes ? undefined : toDeclaration(instance, values, raw.after_sensitive);
  const usable = declared && (lacking.length === 0 || 'inline' in declared);
  const blind = hidden.filter((name) => !Array.isArray(values[name]));
  const after = usable ? withInline(declared, before, isInlineIn, [...lacking, ...blind]) : undefined;
  const open = uniq([...unresolved, ...blind]);
  const notChecked = open.length > 0 ? { address, reason: `unknown until the apply: ${open.join(', ')}` } : undefined;
  const kind = (after ?? before)?.kind;
  if (!kind) return { notChecked };

  const inferred = (): string[] =>
    changed.filter((name) => forceNew.get(type)?.test(name) && (!unknown.includes(name) || name in expressions));
  const forcedBy =
    action !== 'replace'
      ? []
      : raw.replace_paths
        ? uniq(listOf(raw.replace_paths).flatMap((path) => textsOf(path).slice(0, 1)))
        : inferred();
  const referred = (name: string): string[] =>
    uniq(
      configuration
        .referencesOf(planned, name)
        .flat()
        .flatMap(({ target, indirect }) => (indirect && !target.resource.startsWith('data.') ? [] : target.address)),
    );
  const references = Object.fromEntries(
    [...forcedBy, 'propagating_vgws'].filter((name) => name in expressions).map((name) => [name, referred(name)]),
  );
  const reason = textOf(entry.action_reason);
  const isParent = action !== 'no-op' && ['group', 'vpn', 'customer-gateway'].includes(kind);
  const fixed = isParent ? Object.keys({ ...old, ...wanted }).filter((name) => forceNew.get(type)?.test(name)) : [];
  const side = (values: Values, marks: unknown) => settingsIn(values, marks, [...forcedBy, ...fixed]);
  const facts = {
    settings: isParent
      ? { before: side(old, raw.before_sensitive), after: side(wanted, raw.after_sensitive) }
      : undefined,
    isInstalled: configuration.callsAround(planned).some(({ source }) => !/^\.\.?[/\\]/.test(textOf(source) ?? './')),
    changed,
    unknown,
    forcedBy,
    reason,
    references,
    movedFrom: textOf(entry.previous_address),
  };
  return { notChecked, change: { kind, address, action, createFirst, before, after, ...facts } };
}
