import type { Evidence, Group } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { groupResources, ownersOf } from '../../evidence/ownership.ts';
import { revoking } from '../../families/rule/fixes.ts';
import type { Call } from '../../model/call.ts';
import { entriesHeldBy, type Owner } from '../../model/declaration.ts';
import { includesEntry } from '../../model/entry.ts';
import { type Fix, fix, inTurn } from '../../model/fix.ts';
import { type Change, changesOf, destroys } from '../../model/plan.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import { type Cause, noAccountDoubt, type Problem } from '../cause.ts';
import { keeping, letsGoFirst, replaceGroupFirst } from '../lifecycle.ts';
import { blockedDeletes, type GroupRemoval, plannedRemovals, referencesIn } from './group-holders.ts';

export const groupStillReferenced: Cause = {
  name: 'group-still-referenced',
  givesWayTo: ['group-address-shift'],

  inCalls: (evidence) =>
    blockedDeletes(evidence).flatMap(({ group, calls, settlesAt }): Problem[] => {
      const [owner] = groupResources(group);
      const references = (referencesIn(evidence).get(group.id) ?? []).map((rule): Reference => {
        const holder = evidence.group(rule.group);
        const [standalone] = ownersOf(holder, [rule]);
        const made = lastCallOn(holder, 'add', rule);
        const byAnother = made && made.caller.principal !== calls[0]?.caller.principal;
        const declarer = standalone ?? (byAnother ? undefined : groupResources(holder)[0]);
        const foreign = owner && (declarer || !made) ? declarer?.state.name !== owner.state.name : byAnother === true;
        return { rule, holder, made, owner: declarer, foreign };
      });
      if (references.length === 0) return [];
      return [
        {
          ...referenced(evidence, group, references, 'Terraform cannot delete the group'),
          calls,
          background: references.flatMap(({ made }) => made ?? []),
          // No retry will outlast a rule that this apply is not going to remove.
          settlesAt: references.some(({ foreign }) => foreign) ? undefined : settlesAt,
          wantsHistoryOf: references.filter(({ made }) => !made).map(({ holder }) => holder.id),
        },
      ];
    }),

  inPlan: (evidence) =>
    plannedRemovals(evidence).flatMap((removal): Problem[] => {
      const { before, action, forcedBy } = removal;
      const references = (referencesIn(evidence).get(before.resource) ?? []).flatMap((rule) =>
        outlasting(removal, rule, evidence.group(rule.group)),
      );
      if (references.length === 0) return [];
      const forced = forcedBy.length > 0 ? ` for its ${forcedBy.join(', ')}` : '';
      const stuck = `This plan ${action}s the group${forced}, but the delete will fail`;
      const problem = referenced(evidence, evidence.group(before.resource), references, stuck);
      return [
        { ...problem, fixes: [...keeping(removal), ...problem.fixes], owners: [before, ...(problem.owners ?? [])] },
      ];
    }),
};

interface Reference {
  rule: Rule;
  holder: Group;
  owner?: Owner;
  made?: Call;
  /** Known not to belong to the apply that deletes the group. */
  foreign: boolean;
}

/** The reference, unless the plan removes it before it deletes the group. */
function outlasting(removal: GroupRemoval, rule: Rule, holder: Group): Reference[] {
  const holds = ({ before }: Change): boolean => includesEntry(entriesHeldBy(before), rule);
  const whole = holder.changes.find(({ kind, before }) => kind === 'group' && before?.resource === holder.id);
  const standalone = holder.changes.find((change) => change.kind === 'rules' && holds(change));
  const rewritten = whole?.action === 'update' && whole.changed.includes(rule.direction) ? whole : undefined;
  const own = standalone ?? rewritten;
  if ((whole && destroys(whole)) || (own && letsGoFirst(own, removal))) return [];
  return [{ rule, holder, owner: own?.before ?? ownersOf(holder, [rule])[0], foreign: own?.action !== 'update' }];
}

function referenced(evidence: Evidence, group: Group, references: Reference[], stuck: string): Problem {
  const holders = [...new Set(references.map(({ holder }) => holder.id))].join(', ');
  const read = evidence.live.groups !== undefined;
  const own = references.every(({ foreign }) => !foreign);
  return {
    on: group,
    severity: 'high',
    confidence: read ? 'certain' : 'likely',
    summary: `${stuck}: a rule in ${holders} still refers to it.`,
    why: `EC2 refuses to delete a group that another group's rule names, and the provider retries for 15 minutes by default. ${own ? 'Terraform updates that rule only after the delete.' : 'This apply does not remove that rule.'}`,
    facts: references.map(({ rule, holder, owner }) => ({
      when: read ? 'now' : 'state',
      who: owner?.address,
      text: `${holder.id}${holder.live?.name ? ` (${holder.live.name})` : ''} has ${describeRules([rule])}${rule.id ? ` as ${rule.id}` : ''}`,
    })),
    fixes: fixesFor(group, references),
    owners: [...groupResources(group), ...references.flatMap(({ owner }) => owner ?? [])],
    doubts: read ? [] : [noAccountDoubt],
  };
}

function fixesFor(group: Group, references: Reference[]): Fix[] {
  const declarers = references.flatMap(({ owner }) => (owner ? `${owner.address} (${owner.state.name})` : []));
  const undeclared = references.filter(({ owner }) => !owner).map(({ rule }) => rule);
  const mayBeReplaced = !group.changes.some(({ kind, action }) => kind === 'group' && action === 'delete');
  const removal = inTurn(
    declarers.length > 0 && fix(`Remove the reference from ${declarers.join(', ')}, and apply that first.`),
    undeclared.length > 0 &&
      fix(
        'Ask whoever made the rule to remove it. If no traffic depends on it and no configuration declares it:',
        revoking(undeclared),
        { risk: 'Whatever still uses the rule is cut.' },
      ),
  );
  const replacement = replaceGroupFirst({
    address: (groupResources(group)[0] ?? changesOf(group.changes, 'group')[0])?.address,
    name: group.live?.name,
  });
  return mayBeReplaced && references.some(({ foreign }) => !foreign) ? [removal, replacement] : [removal];
}
