import { shell } from '../fix/shell.ts';
import { declarationsOf } from '../model/declaration.ts';
import type { Cause, Problem } from './cause.ts';

export const propagationMissing: Cause = {
  name: 'propagation-missing',
  watches: [],
  givesWayTo: ['propagation-two-owners'],

  inAudit: ({ tables }) =>
    tables.flatMap((table) =>
      declarationsOf(table.declared, 'propagation')
        .filter(({ gateway }) => table.live?.propagatingGateways.includes(gateway) === false)
        .map(
          (propagation): Problem => ({
            on: table,
            severity: 'high',
            confidence: 'certain',
            summary: `The table takes no routes from ${propagation.gateway}, although ${propagation.address} enables them.`,
            why: 'Someone disabled the propagation after the last apply: a person, or a route table resource that sets propagating_vgws.',
            facts: [
              { when: 'state', text: `${propagation.address} in ${propagation.state.name} enables it` },
              { when: 'now', text: `${table.id} does not list ${propagation.gateway}` },
            ],
            fix: [
              { text: `Apply the configuration of ${propagation.state.name}, which enables it again.` },
              { text: 'Find who disabled it, or it will happen again.', code: shell(['tfmedic', 'why', table.id]) },
            ],
            owners: [propagation],
          }),
        ),
    ),
};
