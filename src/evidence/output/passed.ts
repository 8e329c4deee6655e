import { kindAt } from '../../families/index.ts';
import type { RuleCall } from '../../model/call.ts';
import { sharedEntries } from '../../model/entry.ts';
import type { Live } from '../../model/live.ts';
import type { Operation } from '../../model/output.ts';
import type { Rule } from '../../model/rule.ts';
import { type Applied, type Draft, liveRules, rulesHeldBy } from './applied.ts';

export function ruleCall(action: RuleCall['action'], rules: Rule[], at: number, address?: string): Draft[] {
  const [first] = rules;
  return first
    ? [{ action, resource: first.group, direction: first.direction, rules, ruleIds: [], unmatched: [], at, address }]
    : [];
}

function destroy(address: string, at: number, apply: Applied, live: Live): Draft[] {
  const had = rulesHeldBy(apply.changeAt(address)?.before);
  const [{ rules: sent = had, error = undefined } = {}] = apply.revokesOf(address);
  if (sent[0]?.protocol === had[0]?.protocol) return ruleCall('revoke', had, at, address);
  // It went under the wrong protocol, whatever the output says, and has missed unless it took another resource's rule.
  const hasMissed =
    error !== undefined || sharedEntries(liveRules(live, had[0]?.group), sent).length > 0 || !isAnothers(sent, apply);
  const miss = { code: 'InvalidPermission.NotFound', message: '' };
  return ruleCall('revoke', sent, hasMissed ? -1 : at, address).map((call) => ({
    ...call,
    error: hasMissed ? miss : undefined,
  }));
}

const isAnothers = (rules: Rule[], { states }: Applied): boolean =>
  sharedEntries(states.byResource.get(rules[0]?.group ?? '')?.flatMap(rulesHeldBy) ?? [], rules).length > 0;

/** Ingress comes before egress, and each side's revoke before its authorize. */
function inlineRevokes({ address, startsAt }: Operation, apply: Applied): Draft[] {
  const failure = apply.failureAt(address);
  const wasReached = ({ direction }: RuleCall): boolean =>
    !failure || (failure.action === 'authorize' && (direction === 'ingress' || failure.direction === 'egress'));
  return apply
    .revokesOf(address)
    .filter(wasReached)
    .flatMap(({ rules }) => ruleCall('revoke', rules, startsAt - 1, address));
}

/** The calls of an operation that EC2 took, or whose error the provider has swallowed. */
export function passedCalls(operation: Operation, apply: Applied, live: Live): Draft[] {
  const { address, verb, startsAt, endsAt } = operation;
  const kind = kindAt(address);
  if (kind !== 'rules') return kind === 'group' && verb === 'modify' ? inlineRevokes(operation, apply) : [];
  if (endsAt === undefined) {
    // EC2 takes a rule without a peer, and the provider then waits for it in vain.
    const peerless = verb === 'create' ? apply.wanted(address)?.filter(({ peerKind }) => peerKind === 'none') : [];
    return ruleCall('authorize', peerless ?? [], startsAt, address);
  }
  const rules = rulesHeldBy(apply.held(address));
  if (verb === 'destroy') return destroy(address, endsAt, apply, live);
  if (verb === 'create') return ruleCall('authorize', rules, startsAt, address);
  const edits = rules.map((rule) => ({ ...rule, ...rule.written }));
  return edits[0]?.id ? [{ action: 'modify-rules', resource: edits[0].group, edits, at: endsAt, address }] : [];
}
