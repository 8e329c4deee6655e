import { ownersOf } from '../../evidence/ownership.ts';
import { toPropagation } from '../../families/propagation/index.ts';
import { callsOf, succeeded } from '../../model/call.ts';
import { declarationsOf } from '../../model/declaration.ts';
import { allOf, type Case, type Decision, type RemedyOf } from './decision.ts';

export function reEnable({ gateway }: RemedyOf<'re-enable'>, it: Case): Decision {
  const { trigger } = it;
  const table = it.table(it.subject.id);
  const { live, declared, calls } = table;
  if (live?.propagatingGateways.includes(gateway)) return [];
  const tableStates = declarationsOf(declared, 'table').map(({ state }) => state.name);
  const owners = ownersOf(table, [toPropagation(table.id, gateway)]);
  // The state of the apply that disabled it may simply not have been written yet.
  const newer = owners.find(({ state }) => (state.writtenAt ?? 0) > trigger.time);
  const owner = newer ?? owners.find(({ state }) => !tableStates.includes(state.name));
  if (!owner)
    return {
      refusal: `No other state, and none written after the disable, declares ${gateway}.`,
      instead: it.finding.fix,
    };

  const enabler = callsOf(calls, 'enable-propagation').findLast((call) => succeeded(call) && call.gateway === gateway);
  const mayBeOwnDestroy = !newer && tableStates.length === 0 && enabler?.caller.principal === trigger.caller.principal;
  return [
    {
      steps: [{ action: 'enable-propagation', gateway }],
      text: `Enables propagation from ${gateway}, which ${owner.address} in ${owner.state.name} declares. The table's next apply disables it again, until it has one owner.`,
      risks: allOf(mayBeOwnDestroy && 'The caller that enabled it disabled it too, so its state may be behind.'),
    },
  ];
}
