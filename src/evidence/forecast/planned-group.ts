import { duplicateCode } from '../../families/rule/calls.ts';
import { descriptionFaults, overQuota, peerIsNoId, portFaults, quota } from '../../families/rule/limits.ts';
import type { Call, Caller } from '../../model/call.ts';
import { repeatedEntries } from '../../model/entry.ts';
import type { LivePrefixList } from '../../model/live.ts';
import { type Rule, unknownValue } from '../../model/rule.ts';
import { second } from '../../model/time.ts';
import type { Toolchain } from '../../model/toolchain.ts';

/** EC2's side of one group during a forecast. Each call is recorded, and says whether it passed. */
export interface PlannedGroup {
  rules: Map<string, Rule>;
  calls: Call[];
  add(action: 'authorize' | 'modify-rules', address: string, rules: Rule[]): boolean;
  revoke(address: string, rules: Rule[]): boolean;
  setDescription(address: string, rules: Rule[]): boolean;
}

export interface Limits {
  ruleQuota: number;
  prefixLists?: LivePrefixList[];
}

const hasBadDescription = (rule: Rule): boolean => descriptionFaults(rule.description).length > 0;
const isMalformed = (rule: Rule): boolean => portFaults(rule).length > 0 || hasBadDescription(rule);
const invalid = 'InvalidParameterValue';

export function plannedGroup(
  id: string,
  initial: Rule[],
  toolchain: Toolchain | undefined,
  limits: Limits,
): PlannedGroup {
  const { ruleQuota, prefixLists } = limits;
  const rules = new Map(initial.map((rule) => [rule.key, rule]));
  const calls: Call[] = [];
  const caller: Caller = { kind: 'terraform', name: 'Terraform', principal: 'plan', session: 'plan', toolchain };

  function record(action: Call['action'], address: string, requested: Rule[], code?: string): boolean {
    const call = { id: `${id} ${calls.length}`, time: calls.length * second, resource: id, caller, address };
    const request =
      action === 'modify-rules'
        ? { edits: requested.map((rule) => ({ ...rule, ...rule.written })) }
        : { direction: requested[0]?.direction, rules: requested, ruleIds: [], unmatched: [] };
    calls.push({ ...call, action, ...request, planned: true, error: code ? { code, message: '' } : undefined } as Call);
    return code === undefined;
  }

  function refusal(requested: Rule[], modifies: boolean): string | undefined {
    if (requested.some((rule) => peerIsNoId(rule, modifies))) return 'InvalidGroupId.Malformed';
    if (requested.some(isMalformed) || repeatedEntries(requested).length > 0) return invalid;
    if (requested.some((rule) => rules.has(rule.key))) return duplicateCode;
    const wanted = [...rules.values(), ...requested];
    return overQuota(wanted, initial, ruleQuota, prefixLists).length > 0 ? quota.code : undefined;
  }

  return {
    rules,
    calls,
    add(action, address, requested) {
      const passed = record(action, address, requested, refusal(requested, action === 'modify-rules'));
      for (const rule of passed ? requested : []) if (rule.peerKind !== 'none') rules.set(rule.key, rule);
      return passed;
    },
    revoke(address, requested) {
      const found = requested.every((rule) => rules.has(rule.key));
      const miss = requested[0]?.protocol.startsWith(unknownValue) ? invalid : 'InvalidPermission.NotFound';
      for (const rule of found ? requested : []) rules.delete(rule.key);
      return record('revoke', address, requested, found ? undefined : miss);
    },
    setDescription: (address, requested) =>
      record('set-description', address, requested, requested.some(hasBadDescription) ? invalid : undefined),
  };
}
