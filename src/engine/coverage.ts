import { sumBy, uniq } from 'es-toolkit';
import type { Evidence } from '../evidence/evidence.ts';
import { givenSource } from '../evidence/ownership.ts';
import { topicsByKind } from '../families/index.ts';
import { isUnknown } from '../model/address.ts';
import { isResourceId } from '../model/call.ts';
import { type Coverage, describeScope, type Unchecked } from '../model/coverage.ts';
import type { Declaration, States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { idsIn } from '../model/live.ts';
import type { Plan } from '../model/plan.ts';
import { firstFew } from '../model/words.ts';
import { blindSpots } from './blind-spots.ts';

const foundIn = ({ live }: Evidence): string[] => idsIn(live);

/** Those that exist by Terraform's account, and that a read of the right account would have shown. */
function expectedOf(declarations: Declaration[], all: Evidence[]): Declaration[] {
  const read = new Set(
    [...topicsByKind].flatMap(([kind, topic]) => (all.some(({ live }) => topic.liveIn(live)) ? kind : [])),
  );
  // A subnet shows only while it has an association.
  return declarations.filter(
    ({ kind, resource }) => read.has(kind) && kind !== 'association' && isResourceId(resource),
  );
}

function whereTheyLie(declarations: Declaration[]): string {
  const scopes = uniq(
    uniq(declarations.map(({ state }) => state)).flatMap(({ scopes = [] }) => scopes.map(describeScope)),
  );
  return scopes.length > 0 ? ` They lie in ${scopes.join(', ')}.` : '';
}

/** In the wrong account nothing is in question, and so nothing would be found. */
function notFoundInAudit(all: Evidence[], states: States): Unchecked[] {
  const expected = expectedOf(
    [...states.byResource.values()].flatMap((owners) => owners.find(({ kind }) => kind !== 'workload') ?? []),
    all,
  );
  const ids = new Set(expected.map(({ resource }) => resource));
  const accounts = [...indexBy(all, ({ account = '' }) => [account]).values()];
  const strangers = accounts.filter((regions) => ids.size > 0 && !regions.flatMap(foundIn).some((id) => ids.has(id)));
  const found = new Set(all.flatMap(foundIn));
  const absent = strangers.length < accounts.length ? expected.filter(({ resource }) => !found.has(resource)) : [];
  return [
    ...strangers.map((regions) => ({
      what: regions.map(describeScope).join(', '),
      reason: `It holds none of the states' resources.${whereTheyLie(expected)} Give that --profile, --role or --region.`,
      fails: true,
    })),
    ...Array.from(
      indexBy(absent, ({ state }) => [state.name]),
      ([name, same]) => {
        const resources = uniq(same.map(({ resource }) => resource));
        return {
          what: `${firstFew(resources, 1)} of the state ${name}`,
          reason: `Not found: deleted, or in an account or region that was not audited.${whereTheyLie(same)}`,
        };
      },
    ),
  ];
}

function notFoundInPlan(evidence: Evidence): Unchecked[] {
  const refreshed = evidence.plan?.changes.flatMap(({ before }) => before ?? []) ?? [];
  const expected = expectedOf(refreshed, [evidence]);
  const found = new Set(foundIn(evidence));
  if (expected.length === 0 || expected.some(({ resource }) => found.has(resource))) return [];
  const reason = `It holds none of the plan's resources, such as ${expected[0]?.resource}. Give their --profile, --role or --region.`;
  return [{ what: describeScope(evidence), reason, fails: true }];
}

/** What a command has judged and what it has not, from the evidence of each account and region. */
export function coverageOf(
  all: Evidence[],
  states: States,
  asked: 'calls' | 'audit' | Plan,
): { coverage: Coverage; notChecked: Unchecked[] } {
  const plan = typeof asked === 'object' ? asked : undefined;
  const scopes = Array.from(indexBy(all, (evidence) => [describeScope(evidence)]).values(), (same) => ({
    account: same[0]?.account,
    region: same[0]?.region,
    resources: new Set(same.flatMap(({ subjects }) => subjects.flatMap(({ id }) => (isUnknown(id) ? [] : id)))).size,
    accountRead: same.some(({ live }) => [...topicsByKind.values()].some((topic) => topic.liveIn(live))),
  }));
  return {
    coverage: {
      resources: sumBy(scopes, ({ resources }) => resources),
      scopes,
      plan: plan?.state.name,
      states: states.readable.map(({ name }) => name),
      statesLeftOut: states.leftOut?.map(({ name, reason }) => ({ name, reason })) ?? [],
      source: givenSource({ plan, states })?.folder,
    },
    notChecked: [
      ...states.unreadable.map(({ name, reason, ruledOut }) => ({ what: `state ${name}`, reason, fails: !ruledOut })),
      ...(asked === 'audit' ? notFoundInAudit(all, states) : all.flatMap(notFoundInPlan)),
      ...blindSpots(all, asked === 'audit', plan),
    ],
  };
}
