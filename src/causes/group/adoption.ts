import type { Group } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { groupResources } from '../../evidence/ownership.ts';
import { effectOf } from '../../families/rule/calls.ts';
import { byTerraform, callsOf, type RuleCall, succeeded } from '../../model/call.ts';
import { allProtocols, type Rule } from '../../model/rule.ts';
import { second } from '../../model/time.ts';

export const defaultGroupType = 'aws_default_security_group';

const admitsMembers = ({ direction, protocol, peer, group }: Rule): boolean =>
  direction === 'ingress' && protocol === allProtocols && peer === group;

/** One of the rules that AWS puts in a default group. */
export const isStock = (rule: Rule): boolean =>
  admitsMembers(rule) || (rule.direction === 'egress' && rule.protocol === allProtocols && rule.peer.endsWith('/0'));

/** The revokes with which Terraform emptied a default group, as it does on adopting one. */
export function adoptionOf(group: Group): RuleCall[] {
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
