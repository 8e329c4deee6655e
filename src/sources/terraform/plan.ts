import { nameOf, readBytes } from '../../input/read.ts';
import { objectOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { StateInfo } from '../../model/declaration.ts';
import { InputError } from '../../model/errors.ts';
import type { DeferredRead, Plan } from '../../model/plan.ts';
import { readChange } from './change.ts';
import { dateBy, toDeclaration } from './declarations.ts';
import { parseDocument } from './document.ts';
import { type Configuration, type Planned, readConfiguration } from './references.ts';
import { keyOf } from './state.ts';

function plannedOf({ address, module_address, mode, type, name, index, change }: Values): Planned {
  return {
    address: String(address),
    module: textOf(module_address) ?? '',
    resource: `${mode === 'data' ? 'data.' : ''}${type}.${name}`,
    type: String(type),
    key: keyOf(index),
    unknown: objectOf(objectOf(change).after_unknown),
    adopts: textOf(objectOf(objectOf(change).after).default_route_table_id),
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

function awsProvider(document: Values): { region?: string; version?: string } {
  const { expressions, version_constraint } = objectOf(objectOf(objectOf(document.configuration).provider_config).aws);
  const { constant_value, references } = objectOf(objectOf(expressions).region);
  const [, variable = ''] = /^var\.([\w-]+)$/.exec(textsOf(references).join()) ?? [];
  return {
    region: textOf(constant_value ?? objectOf(objectOf(document.variables)[variable]).value),
    version: /^=? ?(\d+\.\d+\.\d+)$/.exec(textOf(version_constraint) ?? '')?.[1],
  };
}

/** `terraform show -json` of a plan, from a file or `-`. */
export async function readPlan(source: string): Promise<Plan> {
  const name = nameOf(source);
  const document = parseDocument(await readBytes(source), name, 'a plan');
  if (document.errored === true)
    throw new InputError(`${name} is from a plan that failed, so it does not show what an apply would do`);
  const { region, version } = awsProvider(document);
  const state: StateInfo = { name, toolchain: { version: textOf(document.terraform_version), provider: version } };
  const entries = objectsOf(document.resource_changes).map((entry) => ({ entry, planned: plannedOf(entry) }));
  const configuration = readConfiguration(
    document.configuration,
    entries.flatMap(({ entry, planned }) => (entry.deposed ? [] : planned)),
  );

  const plan: Plan = { state, region, changes: [], vanished: [], deferredReads: [], notChecked: [] };
  for (const { entry, planned } of entries) {
    const { actions, before, after } = objectOf(entry.change);
    if (textsOf(actions).includes('read')) plan.deferredReads.push(deferredRead(entry, planned, configuration));
    if (entry.mode !== 'data' && planned.type.startsWith('aws_')) {
      const sides = [objectOf(before), objectOf(after), planned.unknown];
      dateBy(state.toolchain, textOf(entry.provider_name), planned.type, ...sides);
      const { change, notChecked } = readChange(entry, planned, configuration, state);
      if (change) plan.changes.push(change);
      if (notChecked) plan.notChecked.push(notChecked);
    }
  }
  for (const { address, type, change } of objectsOf(document.resource_drift)) {
    const { before, after } = objectOf(change);
    const declaration = after
      ? undefined
      : toDeclaration({ address: String(address), type: String(type), state }, objectOf(before));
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
