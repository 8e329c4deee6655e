import { uniq } from 'es-toolkit';
import { groupNamed } from '../../evidence/complete-calls.ts';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { groupResources } from '../../evidence/ownership.ts';
import { effectOf } from '../../families/rule/calls.ts';
import { defaultGroupType } from '../../families/rule/claims.ts';
import { inlineBlocks } from '../../families/rule/declare.ts';
import { byTerraform, callsOf, type RuleCall, succeeded } from '../../model/call.ts';
import type { DeclaredGroup, DeclaredRules } from '../../model/declaration.ts';
import { entriesWithout } from '../../model/entry.ts';
import { ask, fix, inTurn } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { changesOf } from '../../model/plan.ts';
import { allProtocols, describeRules, isOpenEgress, type Rule, toRule } from '../../model/rule.ts';
import { minute, second } from '../../model/time.ts';
import { type Cause, noAccountDoubt, type Problem } from '../cause.ts';
import { surroundingsOf } from '../surroundings.ts';
import { holderFacts, interfacesOf, workloadsOf } from './group-holders.ts';

export const defaultGroupWiped: Cause = {
  name: 'default-group-wiped',

  inCalls: (evidence) =>
    evidence.groups.flatMap((group): Problem[] => {
      const calls = adoptionOf(group);
      const [first] = calls;
      if (!first || group.deleted || group.missing) return [];
      const since = callsOf(group.calls, 'authorize').filter(({ time }) => time >= first.time);
      const lost = entriesWithout(calls.flatMap(effectOf), [...since.flatMap(effectOf), ...(group.live?.rules ?? [])]);
      // An older response does not say which rule an id was.
      const unknown = since.length > 0 ? [] : calls.flatMap(({ rules, ruleIds }) => (rules.length > 0 ? [] : ruleIds));
      if (lost.length + unknown.length === 0) return [];
      const problem = wiped(evidence, group, lost, groupResources(group)[0]);
      return [
        {
          ...problem,
          summary: `Terraform adopted the default group and revoked ${describeRules(lost, 3) || unknown.join(', ')}.`,
          calls,
          background: lost.flatMap((rule) => lastCallOn(group, 'add', rule) ?? []),
          owners: groupResources(group),
          doubts: group.live ? problem.doubts : [noAccountDoubt],
          // The declared rules follow within the same apply.
          settlesAt: first.time + minute,
        },
      ];
    }),

  inPlan(evidence) {
    const creates = evidence.plan.changes.filter(({ action }) => action === 'create');
    const added = indexBy(
      changesOf(creates, 'rules').flatMap(({ after }) => after ?? []),
      ({ resource }) => [resource],
    );
    return changesOf(creates, 'group').flatMap(({ after }) =>
      after?.type === defaultGroupType ? toBeWiped(evidence, after, added) : [],
    );
  },
};

function toBeWiped(evidence: Evidence, owner: DeclaredGroup, added: Map<string, DeclaredRules[]>): Problem[] {
  const { groups } = evidence.live;
  const live = groups && owner.vpc ? groupNamed(groups, 'default', owner.vpc) : undefined;
  const problem = (id: string, lost: Rule[], what: string): Problem => ({
    ...wiped(evidence, evidence.group(id), lost, owner),
    summary: `This plan adopts the default group, which revokes ${what}.`,
    owners: [owner],
  });
  if (!groups && owner.vpc?.startsWith('vpc-'))
    return [{ ...problem(owner.resource, [], 'any rule that it does not declare'), doubts: [noAccountDoubt] }];
  if (!live) return [];
  const declared = [owner, ...uniq([owner.resource, live.id]).flatMap((id) => added.get(id) ?? [])]
    .flatMap(({ entries }) => entries)
    .map((rule) => toRule({ ...rule, group: live.id, peer: rule.peer === rule.group ? live.id : rule.peer }));
  const lost = entriesWithout(live.rules, declared);
  if (lost.length === 0) return [];
  const found = problem(live.id, lost, describeRules(lost, 3));
  // Its create revokes even the rules that it declares, for a moment. An import revokes only what it does not.
  const inline = uniq([...owner.inline, ...lost.map(({ direction }) => direction)]);
  const importing = fix(
    'Import the group, so that Terraform does not empty it first.',
    { op: 'import', address: owner.address, id: live.id },
    { ...ask(owner.address, [...declared.slice(0, owner.entries.length), ...lost]), inline },
  );
  return [
    {
      ...found,
      fixes: found.fixes.map((one) => ({ ...inTurn(one, importing), aliases: new Map([[owner.resource, live.id]]) })),
    },
  ];
}

function wiped(evidence: Evidence, group: Group, lost: Rule[], owner?: DeclaredGroup): Omit<Problem, 'summary'> {
  const address = owner?.address;
  const interfaces = interfacesOf(evidence, group);
  const workloads = workloadsOf(group);
  const used = workloads.length > 0 || Boolean(interfaces?.length);
  return {
    on: group,
    // To empty a default group that nothing uses is the usual way to harden a VPC.
    severity: used ? 'critical' : lost.every(isStock) ? 'info' : 'high',
    confidence: interfaces?.length ? 'certain' : 'likely',
    why: `On its first apply, ${defaultGroupType} removes every rule of the group, and then adds only those that it declares. The plan shows only a create.`,
    facts: holderFacts(workloads, interfaces),
    entries: lost,
    fixes: [
      fix(
        `Declare the rules that are still needed, in the ${defaultGroupType}.`,
        inlineBlocks(address, lost, surroundingsOf(evidence, group, owner)),
      ),
    ],
    doubts:
      used || interfaces
        ? []
        : ['The network interfaces were not read. They would show whether anything uses the group.'],
  };
}

const admitsMembers = ({ direction, protocol, peer, group }: Rule): boolean =>
  direction === 'ingress' && protocol === allProtocols && peer === group;

/** One of the rules that AWS puts in a default group. */
const isStock = (rule: Rule): boolean => admitsMembers(rule) || isOpenEgress(rule);

/** The revokes with which Terraform emptied a default group, as it does on adopting one. */
function adoptionOf(group: Group): RuleCall[] {
  const [owner] = groupResources(group);
  const name = group.live?.name ?? owner?.name;
  if ((name ?? 'default') !== 'default' || callsOf(group.calls, 'create-group').some(succeeded)) return [];
  const applies = new Set(group.calls.filter(byTerraform).map(group.applyOf));
  const runs = [...applies].map((apply) => callsOf(apply, 'revoke').filter(succeeded));
  const byStock = runs.find((revokes) => {
    const stock = stockRevoked(group, revokes);
    // Any group may lose one such rule, so one whose name is unknown must lose both.
    if (stock.some(admitsMembers)) return name !== undefined || stock.length > 1;
    return stock.length > 0 && name !== undefined && emptied(group, revokes);
  });
  const [first = []] = runs;
  // An adoption revokes by id, where an edit of the inline rules goes by properties.
  const byId = first.some(
    ({ ruleIds, rules }) => ruleIds.length > 0 && (owner?.type === defaultGroupType || rules.length === 0),
  );
  return byStock ?? (byId && emptied(group, first) ? first : []);
}

function stockRevoked(group: Group, revokes: RuleCall[]): Rule[] {
  return revokes.flatMap((call) =>
    effectOf(call)
      .filter(isStock)
      .filter((rule) => lastCallOn(group, 'add', rule, call.time - second)?.caller.kind !== 'terraform'),
  );
}

/** No live rule is older than these revokes. */
function emptied(group: Group, [first]: RuleCall[]): boolean {
  const isNewer = (rule: Rule): boolean => (lastCallOn(group, 'add', rule)?.time ?? 0) >= (first?.time ?? 0);
  return group.live?.rules.every(isNewer) ?? false;
}
