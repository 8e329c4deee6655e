import type { Evidence, Group } from '../../evidence/evidence.ts';
import { type Call, rulesOf } from '../../model/call.ts';
import { declarationsOf } from '../../model/declaration.ts';
import { type Rule, toRule } from '../../model/rule.ts';

/** The rules that a call asks to have. A modify gives no direction, so that comes from wherever its id was seen. */
export function requestedBy(group: Group, call: Call): Rule[] {
  if (call.action === 'authorize' || call.action === 'set-description') return call.rules;
  if (call.action !== 'modify-rules') return [];
  const declared = declarationsOf(group.declared, 'rules').flatMap((owner) => owner.rules);
  const seen = [...(group.live?.rules ?? []), ...declared, ...group.calls.flatMap(rulesOf)];
  return call.edits.map((edit) =>
    toRule({ direction: seen.find(({ id }) => id === edit.id)?.direction ?? 'ingress', ...edit }),
  );
}

export interface Refusal {
  group: Group;
  call: Call;
  requested: Rule[];
}

/** The standing failures to add or change rules whose error code matches. */
export function refusals({ groups }: Evidence, code: RegExp): Refusal[] {
  return groups.flatMap((group) =>
    group.failures
      .filter((call) => code.test(call.error?.code ?? ''))
      .map((call) => ({ group, call, requested: requestedBy(group, call) }))
      .filter(({ requested }) => requested.length > 0),
  );
}

/** The subject of a sentence about a call. */
export function requester(call: Call): string {
  return call.address ?? 'Terraform';
}

/** Whether a call belongs to the last apply that its caller made on the group. */
export function isFromLastApply(group: Group, call: Call): boolean {
  const last = group.calls.findLast(({ caller }) => caller.principal === call.caller.principal);
  return last !== undefined && group.applyOf(last) === group.applyOf(call);
}
