import { memoize, uniqBy } from 'es-toolkit';
import { isHolderKind, resourceTypes } from '../../families/index.ts';
import { objectOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Scope } from '../../model/call.ts';
import { describeScope } from '../../model/coverage.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Change } from '../../model/plan.ts';
import type { Evaluated } from '../hcl/source.ts';
import { scopeOfArn } from './declarations.ts';

/** One resource of a plan. `provider` is its `provider_config_key`, such as `aws.eu`. */
export interface Provided {
  provider: string | undefined;
  type: string;
  before: Values;
  after: Values;
}

/** Where a provider's resources lie. Undefined where that may be elsewhere than the default provider's, and is unknown. */
export type ScopeOf = (provider: string | undefined) => Scope | undefined;

/** By its arguments in the plan, the ARNs of what it has made, and the source. */
export function providerScopes(document: Values, resources: Provided[], source?: Evaluated): ScopeOf {
  const configurations = objectOf(objectOf(document.configuration).provider_config);
  // Before 1.2 a module's resources name a configuration that is not listed when they inherit one.
  const keyOf = (provider = 'aws'): string => (provider in configurations ? provider : provider.replace(/.*:/, ''));
  const expressionsOf = (key: string): Values => objectOf(objectOf(configurations[key]).expressions);
  const loginOf = memoize((key: string): string => {
    const { profile, assume_role, assume_role_with_web_identity, access_key } = expressionsOf(key);
    return JSON.stringify([profile, assume_role, assume_role_with_web_identity, access_key]);
  });
  const made = resources.flatMap(({ provider, type, before }) => {
    const scope = provider && resourceTypes.has(type) && scopeOfArn(before.arn);
    return scope ? { ...scope, key: keyOf(provider), mayOverride: 'region' in before } : [];
  });
  const byKey = indexBy(made, ({ key }) => [key]);
  const byLogin = indexBy(made, ({ key }) => [loginOf(key)]);

  function stated(key: string, expression: unknown): string | undefined {
    const { constant_value, references } = objectOf(expression);
    const [, variable = ''] = key.includes(':') ? [] : (/^var\.([\w-]+)$/.exec(textsOf(references).join()) ?? []);
    return textOf(constant_value ?? objectOf(objectOf(document.variables)[variable]).value);
  }

  const scopeOf = memoize((key: string): Scope | undefined => {
    const { region: written, assume_role } = expressionsOf(key);
    const evaluated = (argument: string): unknown => source?.providerValue(key, argument);
    const role =
      stated(key, objectsOf(assume_role).at(-1)?.role_arn) ?? objectsOf(evaluated('assume_role')).at(-1)?.role_arn;
    const account = byLogin.get(loginOf(key))?.[0]?.account ?? scopeOfArn(role)?.account;
    const region =
      stated(key, written) ??
      textOf(evaluated('region')) ??
      byKey.get(key)?.find(({ mayOverride }) => !mayOverride)?.region;
    return !account && loginOf(key) !== loginOf('aws') ? undefined : { account, region };
  });
  const writtenRegion = (key: string): string | undefined => JSON.stringify(expressionsOf(key).region);
  const statesRegion = new Set(resources.flatMap(({ provider, after }) => (after.region ? keyOf(provider) : [])));

  const orphans = uniqBy(
    resources.flatMap(
      ({ provider, type, before }) => (!provider && resourceTypes.has(type) && scopeOfArn(before.arn)) || [],
    ),
    describeScope,
  );

  /** What is renamed names no provider at its old address. Where it fits no other provider, it shows where this one is. */
  function completed(key: string, scope: Scope): Scope {
    const others = Object.keys(configurations).flatMap((other) => (other === key ? [] : (scopeOf(other) ?? [])));
    const [only, another] = orphans.filter(
      ({ account, region }) =>
        (scope.account ?? account) === account &&
        (scope.region ?? region) === region &&
        !others.some((other) => other.region === region && (other.account === account || !scope.region)),
    );
    return only && !another ? only : scope;
  }

  const placeOf = memoize((key: string): Scope | undefined => {
    const isUsual = [undefined, writtenRegion('aws')].includes(writtenRegion(key));
    const scope = scopeOf(key);
    if (!scope || !(scope.region || isUsual || statesRegion.has(key))) return undefined;
    return completed(key, { ...scope, region: scope.region ?? (isUsual ? scopeOf('aws')?.region : undefined) });
  });
  return (provider) => placeOf(keyOf(provider));
}

/** A resource that the configuration no longer has names no provider, and goes by its own ARN. */
export function scopeOfChange(
  { kind }: Change,
  { before, after }: Provided,
  usual: Scope | undefined,
): Scope | undefined {
  const made = kind === 'workload' ? undefined : scopeOfArn(before.arn);
  const region = textOf(after.region ?? before.region) ?? made?.region ?? usual?.region;
  return (made ?? usual) && { account: made?.account ?? usual?.account, region };
}

/** An id is in one account and region. Its own resource shows best which, and else one that still has a provider. */
export function placeWithParents(changes: Change[]): void {
  const parentsOf = ({ before, after }: Change): string[] => [before, after].flatMap((side) => side?.resource ?? []);
  const witnesses = [
    ...changes.filter(({ after }) => after),
    ...changes.filter(({ kind }) => isHolderKind(kind)),
  ].filter(({ scope }) => scope);
  const scopes = new Map(witnesses.flatMap((change) => parentsOf(change).map((id) => [id, change.scope])));
  for (const change of changes) change.scope = scopes.get(parentsOf(change)[0] ?? '') ?? change.scope;
}
