import { setTimeout as sleep } from 'node:timers/promises';
import { uniq } from 'es-toolkit';
import { applied, groupsOf } from '../../evidence/output/applied.ts';
import { callsInOutput } from '../../evidence/output/calls.ts';
import { slotNeedsOf } from '../../evidence/output/slots.ts';
import { nameOf } from '../../input/read.ts';
import { type Call, isResourceId, type Scope, succeeded } from '../../model/call.ts';
import type { States } from '../../model/declaration.ts';
import { needsNothing, unionOf } from '../../model/live.ts';
import type { Plan } from '../../model/plan.ts';
import { second } from '../../model/time.ts';
import { callsOn } from '../../sources/cloudtrail/lookup.ts';
import type { Run } from '../../sources/output/error-text.ts';
import { failureOf } from '../../sources/output/failure.ts';
import { planOf } from '../../sources/terraform/plan.ts';
import { planDocument } from '../folder.ts';
import type { Inputs, SourceOptions } from '../sources.ts';
import { callsBehind, withAddresses } from './clues.ts';

/** The answer does not need CloudTrail, so it does not wait longer for it than this. */
const patience = 1.5 * second;

/** Where the resources lie, if the plan or their state is of one mind. Otherwise the credentials and --region say. */
function scopeOf({ readable }: States, plan: Plan | undefined, region: string | undefined): Scope {
  const own = readable.find(({ source }) => source) ?? (readable.length === 1 ? readable[0] : undefined);
  const all = plan?.changes.flatMap(({ scope, action }) => (action !== 'no-op' && scope) || []) ?? own?.scopes ?? [];
  const scopes = all.filter((scope) => !region || (scope.region ?? region) === region);
  const only = (values: (string | undefined)[]): string | undefined =>
    uniq(values.filter(Boolean)).length === 1 ? values.find(Boolean) : undefined;
  return {
    account: only(scopes.map((scope) => scope.account)),
    region: region ?? only(scopes.map((scope) => scope.region)),
  };
}

async function historyOf(resources: string[], scope: Scope, inputs: Inputs): Promise<Call[]> {
  const lookup = inputs.lookupIn(scope);
  const found: Call[] = [];
  const asking = resources.slice(0, 3).map(async (id) => found.push(...(await callsOn(lookup, id)).calls));
  await Promise.race([Promise.allSettled(asking), sleep(patience, undefined, { ref: false })]);
  return [...found];
}

/**
 * The calls of the apply whose output this is. Where CloudTrail has a failure, its own records serve for that resource.
 * Elsewhere they are worked out from the output, beside the earlier calls that passed.
 */
export async function callsOfApply(
  run: Run,
  inputs: Inputs,
  options: SourceOptions & { plan?: string },
  events?: Call[],
): Promise<{ calls: Call[]; scope: Scope; plan?: Plan }> {
  const { code } = inputs;
  const document = options.plan && (await planDocument(options.plan, [], code?.folder, options));
  const plan = document ? planOf(document, nameOf(options.plan ?? ''), code) : undefined;
  const states = await inputs.states();
  // They were read after the apply had ended, so none is older than its calls.
  for (const state of states.readable) state.writtenAt = undefined;
  const failures = run.clues.flatMap((clue) => failureOf(clue) ?? []);
  const apply = applied({ operations: run.operations, failures, states, plan });
  const asked = scopeOf(states, plan, options.region);
  const groups = groupsOf(apply);
  const failing = uniq([
    ...run.clues.flatMap(({ resources }) => resources).filter(isResourceId),
    ...(failures.length > 0 ? (groups ?? []) : []),
  ]);
  const needs = unionOf([{ groups, everyGroup: !groups }, slotNeedsOf(apply)]);
  const [live, history] = await Promise.all([
    needsNothing(needs) ? undefined : inputs.toJudge(asked).account?.read(needs),
    events ?? (inputs.offline ? [] : historyOf(failing, asked, inputs)),
  ]);
  const real = run.clues.flatMap((clue) =>
    callsBehind(events ? clue : { ...clue, text: clue.requestId ? undefined : clue.text, resources: [] }, history),
  );
  const recorded = new Set(real.map(({ resource }) => resource));
  const [witness] = real.length > 0 ? real : history;
  const scope = {
    account: witness?.account ?? asked.account ?? live?.account,
    region: witness?.region ?? asked.region ?? live?.region,
  };
  const told = new Set(real.flatMap(({ requestId, error }) => [requestId, error?.message]));
  const isTold = ({ requestId, error }: Call): boolean => !!error && told.has(requestId ?? error.message);
  const worked = callsInOutput(apply, live ?? {}, Date.now()).filter(
    (call) => !recorded.has(call.resource) && !isTold(call),
  );
  const touched = new Set(worked.map(({ resource }) => resource));
  const kept = history.filter((call) => !touched.has(call.resource) || succeeded(call));
  return { calls: [...withAddresses(kept, run.clues), ...worked.map((call) => ({ ...call, ...scope }))], scope, plan };
}
