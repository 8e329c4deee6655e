import type { Group } from '../../evidence/evidence.ts';
import { declares, ownershipOf } from '../../evidence/ownership.ts';
import type { DeclaredRules } from '../../model/declaration.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import type { Cause } from '../cause.ts';

function whatIsLive({ live }: Group, owner: DeclaredRules, rules: Rule[]): string {
  const edited = live?.rules.find(({ id }) => id !== undefined && id === owner.id);
  return edited
    ? `${edited.id} has been changed to ${describeRules([edited])}`
    : `the group lacks ${describeRules(rules, 6)}`;
}

export const ruleMissing: Cause = {
  name: 'rule-missing',
  watches: [],
  givesWayTo: ['inline-vs-standalone', 'referenced-group-unreachable'],
  inAudit: ({ groups }) =>
    groups.flatMap((group) =>
      ownershipOf(group).unmet.map(({ owner, rules }) => ({
        on: group,
        severity: 'critical',
        confidence: 'certain',
        summary: `${owner.address} declares ${describeRules(rules, 3)}, which is not live.`,
        why: 'The rule was removed or changed after the state was written.',
        facts: [declares(owner), { when: 'now', text: whatIsLive(group, owner, rules) }],
        owners: [owner],
        rules,
        fix: [
          { text: `Find out who changed it, and why: tfmedic why ${group.id}` },
          rules.length < owner.rules.length
            ? {
                text: `${owner.address} has other peers that are still live, so an apply would fail on them. Add the missing ones back outside Terraform, or split it into one resource per peer.`,
              }
            : { text: 'If it is still wanted, apply.' },
        ],
      })),
    ),
};
