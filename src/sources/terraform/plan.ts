import { mapValues, uniqBy } from 'es-toolkit';
import { isOfNoSubnet } from '../../families/association/index.ts';
import { resourceTypes } from '../../families/index.ts';
import { objectOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { StateInfo } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import { keyOf } from '../../model/hcl.ts';
import type { DeferredRead, Plan } from '../../model/plan.ts';
import type { Code } from '../hcl/source.ts';
import { actionOf, readChange } from './change.ts';
import { dateBy, toDeclaration } from './declarations.ts';
import { placeWithParents, providerScopes, scopeOfChange } from './providers.ts';
import { type Configuration, type Planned, readConfiguration } from './references.ts';
import { type PlanWorld, type Valued, worldOf } from './world.ts';

function plannedOf({ address, module_address, mode, type, name, index, change }: Values): Planned {
  const after = objectOf(objectOf(change).after);
  return {
    address: String(address),
    module: textOf(module_address) ?? '',
    resource: `${mode === 'data' ? 'data.' : ''}${type}.${name}`,
    type: String(type),
    key: keyOf(index),
    unknown: objectOf(objectOf(change).after_unknown),
    adopts: /^aws_default_(route_table|network_acl)$/.test(String(type))
      ? textOf(after.default_route_table_id ?? after.default_network_acl_id)
      : undefined,
  };
}

function deferredRead(entry: Values, planned: Planned, configuration: Configuration): DeferredRead {
  const blocks = [configuration.blockOf(planned), ...configuration.callsAround(planned)];
  return {
    address: planned.address,
    reason: textOf(entry.action_reason),
    dependsOn: blocks.flatMap((block) => textsOf(block.depends_on)),
  };
}

/** Data sources that the plan has read are only in the state before it. */
function dataIn(module: Values): Valued[] {
  const data = objectsOf(module.resources).filter(({ mode }) => mode === 'data');
  const prefix = module.address ? `${module.address}.` : '';
  return [
    ...data.map(({ type, name, index, values }) => ({
      address: `${prefix}data.${type}.${name}${keyOf(index)}`,
      values: objectOf(values),
    })),
    ...objectsOf(module.child_modules).flatMap(dataIn),
  ];
}

function worldOfPlan({ resource_changes, prior_state, variables }: Values): PlanWorld {
  const planned = objectsOf(resource_changes).flatMap(({ address, deposed, change }) => {
    const { after, after_unknown } = objectOf(change);
    return after && !deposed
      ? { address: String(address), values: objectOf(after), marks: objectOf(after_unknown) }
      : [];
  });
  const read = dataIn(objectOf(objectOf(objectOf(prior_state).values).root_module));
  const values = mapValues(objectOf(variables), (variable) => objectOf(variable).value);
  return worldOf(
    uniqBy([...planned, ...read], ({ address }) => address),
    values,
  );
}

const notInSource = 'the source does not have it, so it is not the source of this plan';

function statedVersion(document: Values): string | undefined {
  const { version_constraint } = objectOf(objectOf(objectOf(document.configuration).provider_config).aws);
  return /^=? ?(\d+\.\d+\.\d+)$/.exec(textOf(version_constraint) ?? '')?.[1];
}

/** `terraform show -json` of a plan. */
export function planOf(document: Values, name: string, code?: Code): Plan {
  if (document.errored === true)
    throw new InputError(`${name} is from a plan that failed, so it does not show what an apply would do`);
  const toolchain = { version: textOf(document.terraform_version), provider: statedVersion(document) };
  const entries = objectsOf(document.resource_changes).map((entry) => ({ entry, planned: plannedOf(entry) }));
  const configuration = readConfiguration(
    document.configuration,
    entries.flatMap(({ entry, planned }) => (entry.deposed ? [] : planned)),
  );
  const world = code && worldOfPlan(document);
  const source = world && code.beside(world);
  const state: StateInfo = { name, toolchain, source };
  const plan: Plan = { state, changes: [], vanished: [], deferredReads: [], otherAssociations: [], notChecked: [] };

  const managed = entries.flatMap(({ entry, planned }) => {
    const { actions, before, after } = objectOf(entry.change);
    if (textsOf(actions).includes('read')) plan.deferredReads.push(deferredRead(entry, planned, configuration));
    const { type } = planned;
    if (entry.mode === 'data' || !(type.startsWith('aws_') || resourceTypes.has(type))) return [];
    const provider = textOf(configuration.blockOf(planned).provider_config_key);
    return { entry, planned, type, provider, before: objectOf(before), after: objectOf(after) };
  });
  const scopeOf = providerScopes(document, managed, source);
  plan.region = scopeOf('aws')?.region;
  const planSource = source && { source, world, configuration };
  for (const resource of managed) {
    const { entry, planned, type, provider, before, after } = resource;
    const { address } = planned;
    dateBy(state.toolchain, textOf(entry.provider_name), type, before, after, planned.unknown);
    const { change, notChecked } = readChange(entry, planned, configuration, state, planSource);
    if (notChecked) plan.notChecked.push(notChecked);
    const makesCall = !['no-op', 'forget'].includes(actionOf(textsOf(objectOf(entry.change).actions)));
    if (makesCall && isOfNoSubnet(type, before, after, planned.unknown)) plan.otherAssociations.push(address);
    if (!change) continue;
    const usual = scopeOf(provider);
    change.scope = scopeOfChange(change, resource, usual);
    if (!change.scope)
      plan.notChecked.push({ address, reason: `the account or region of the provider ${provider} is not known` });
    if ('region' in objectOf(configuration.blockOf(planned).expressions) && change.scope?.region !== usual?.region)
      state.toolchain.namesRegions = true;
    if (change.after && code?.has(address) === false) plan.notChecked.push({ address, reason: notInSource });
    plan.changes.push(change);
  }
  placeWithParents(plan.changes);
  for (const { address, type, change } of objectsOf(document.resource_drift)) {
    const { before, after, before_sensitive } = objectOf(change);
    const declaration = after
      ? undefined
      : toDeclaration({ address: String(address), type: String(type), state }, objectOf(before), before_sensitive);
    if (declaration) plan.vanished.push(declaration);
  }
  for (const { resource_change, reason } of objectsOf(document.deferred_changes)) {
    plan.notChecked.push({
      address: String(objectOf(resource_change).address),
      reason: `Terraform has deferred it (${reason})`,
    });
  }
  return plan;
}
