import { uniq } from 'es-toolkit';
import { breath } from '../../evidence/applies.ts';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { changesTo, currentEntries, requestedBy } from '../../evidence/history.ts';
import { groupResources, ownershipOf, ownersOf } from '../../evidence/ownership.ts';
import { argumentsFor } from '../../families/rule/declare.ts';
import { byTerraform, type Call, callsOf, type RuleCall } from '../../model/call.ts';
import { hasHostBits } from '../../model/cidr.ts';
import type { Claim, Owner } from '../../model/declaration.ts';
import { includesEntry, sharedEntries } from '../../model/entry.ts';
import type { Severity } from '../../model/finding.ts';
import { ask, fix, type Part, remove, set } from '../../model/fix.ts';
import { hclString, keyOf } from '../../model/hcl.ts';
import { allProtocols, anyPort, describeRules, hasPorts, type Rule, unknownValue } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { isFromLastApply } from '../entries/requests.ts';

interface Rewrite {
  severity: Severity;
  effect: string;
  fix: string;
  /** Where the form that is meant is beyond doubt. */
  edits?(address: string, style: Style): Part[];
}

type Style = 'perRule' | 'inline' | 'legacy';

/** `perRule` resources show what EC2 stores as a diff, and the older ones hide it. */
function portsIgnored({ protocol, written }: Rule, style: Style): Rewrite | undefined {
  const { fromPort = anyPort, toPort = anyPort } = written ?? {};
  const ports = `ports ${fromPort} to ${toPort}`;
  if (hasPorts(protocol) || protocol.startsWith(unknownValue) || (fromPort === anyPort && toPort === anyPort))
    return undefined;
  const narrow = fromPort > 0 || (toPort > 0 && toPort < 65535);
  if (narrow && protocol === allProtocols) {
    const effect =
      style === 'inline'
        ? `the provider refuses ${ports} with all protocols`
        : `EC2 ignores ${ports} and opens every port`;
    return { severity: 'high', effect, fix: 'Name the protocol (tcp or udp) that the ports are for.' };
  }
  if (style === 'perRule')
    return {
      severity: 'medium',
      effect: `EC2 drops ${ports}, so the diff never ends`,
      fix: 'Delete from_port and to_port.',
      edits: (address) => [remove(address, 'from_port'), remove(address, 'to_port')],
    };
  if (fromPort === 0 && toPort === 0) return undefined;
  const refused =
    style === 'inline' && protocol === allProtocols ? ', and the provider accepts only 0 to 0 in an inline block' : '';
  return { severity: 'info', effect: `EC2 ignores ${ports}${refused}`, fix: 'Write from_port = 0 and to_port = 0.' };
}

function respelled(rule: Rule): Rewrite | undefined {
  const { protocol, peer, peerKind, written, direction } = rule;
  const respelling =
    (from: string, to: string, names: { single: string; list: string }) =>
    (address: string, style: Style): Part[] => {
      const argument = { perRule: names.single, legacy: names.list, inline: direction }[style];
      // Where the value is the key of for_each too, the instance gets a new address.
      const successor = address.replace(keyOf(from), keyOf(to));
      const asks = successor === address ? [] : [ask(address, []), ask(successor, [rule])];
      return [{ op: 'respell', address, path: [argument], from, to }, ...asks];
    };
  if (peerKind !== 'group' && written && written.peer !== peer) {
    const edits = respelling(written.peer, peer, argumentsFor(rule));
    const effect = `EC2 stores ${written.peer} as ${peer}`;
    return hasHostBits(written.peer)
      ? {
          severity: 'medium',
          effect: `${effect}, so the whole network is admitted and Terraform never finds its rule`,
          fix: `Write ${hclString(peer)}, or the one address with its full prefix length.`,
          edits,
        }
      : { severity: 'info', effect, fix: `Write ${hclString(peer)}.`, edits };
  }
  if (!written || written.protocol === protocol || written.protocol === 'all') return undefined;
  return {
    severity: 'info',
    effect: `EC2 stores protocol ${written.protocol} as ${protocol}`,
    fix: `Write ${hclString(protocol)}.`,
    edits: respelling(written.protocol, protocol, { single: 'ip_protocol', list: 'protocol' }),
  };
}

function rewritten(group: Group, rules: Rule[], { owner, call }: { owner?: Owner; call?: Call }): Problem[] {
  const perRule = owner ? owner.type.startsWith('aws_vpc_') : call?.action === 'modify-rules';
  const style = perRule ? 'perRule' : owner?.type.endsWith('_security_group') ? 'inline' : 'legacy';
  return rules.flatMap((rule) => {
    const rewrite = rule.written && (portsIgnored(rule, style) ?? respelled(rule));
    if (!rewrite) return [];
    return {
      on: group,
      severity: rewrite.severity,
      confidence: 'certain',
      summary: `${owner?.address ?? 'Terraform'} asks for one thing and gets ${describeRules([rule])}: ${rewrite.effect}.`,
      why: 'EC2 rewrites a rule into its own form, without an error.',
      // A harmless spelling explains no failure.
      [rewrite.severity === 'info' ? 'background' : 'calls']: call ? [call] : [],
      owners: owner ? [owner] : [],
      entries: [rule],
      fixes: [{ ...fix(rewrite.fix, owner && rewrite.edits?.(owner.address, style)), state: owner?.state }],
    };
  });
}

function toSelf(group: Group, rules: Rule[]): Part[] {
  const [holder] = groupResources(group);
  if (!holder) return [];
  const { address, state } = holder;
  const isOwnId = ({ peer, written }: Rule): boolean => peer === group.id && written?.peer !== 'self';
  return uniq(rules.map(({ direction }) => direction)).flatMap((direction) =>
    (state.source?.inlineBlocks(address, direction, group.id) ?? []).flatMap(
      ({ index, items, made: [only, another] }) => {
        const peers =
          only?.rules.filter(({ peerKind, written }) => peerKind === 'group' && written?.peer !== 'self') ?? [];
        const others = items.security_groups?.filter((_, place) => !peers[place] || !isOwnId(peers[place]));
        if (another || !peers.some(isOwnId) || (peers.length > 1 && !others)) return [];
        const at = `${direction}.${index}`;
        const rest = others?.map((expression) => ({ expression })) ?? [];
        return [
          rest.length > 0 ? set(address, `${at}.security_groups`, rest) : remove(address, `${at}.security_groups`),
          set(address, `${at}.self`, true),
        ];
      },
    ),
  );
}

function ownIdAsPeer(group: Group, rules: Rule[]): Omit<Problem, 'confidence'> {
  return {
    on: group,
    severity: 'medium',
    summary: `An inline block has the group's own id in security_groups, so each apply revokes ${describeRules(rules, 3)} and adds it again.`,
    why: "The provider reads a group's own id back as self, so the block never matches. The rule is gone for a moment each time.",
    owners: groupResources(group),
    entries: rules,
    fixes: [fix(`In that block, take ${group.id} out of security_groups, and set self = true.`, toSelf(group, rules))],
  };
}

function ownIdInPlan(group: Group): Problem[] {
  const rules = groupResources(group).flatMap(({ entries, inline }) =>
    entries.filter(
      ({ peer, written, direction }) => peer === group.id && written?.peer !== 'self' && inline.includes(direction),
    ),
  );
  return rules.length > 0 ? [{ ...ownIdAsPeer(group, rules), confidence: 'certain' }] : [];
}

/** An edit changes something. Once may be a replacement that was asked for; twice is the provider. */
function ownIdInCalls(group: Group): Problem[] {
  const own = currentEntries(group).filter((rule) => rule.peer === group.id && ownersOf(group, [rule]).length === 0);
  return own.flatMap((rule) => {
    const [revoke, add, again, last] = changesTo(group, rule).slice(-4);
    if (!revoke || !add || !again || !last) return [];
    const calls = [revoke, add, again, last];
    const forms = new Set(calls.map(({ rules }) => sharedEntries(rules, [rule])[0]?.description));
    const isTurn = (first: RuleCall, next: RuleCall): boolean =>
      first.action === 'revoke' &&
      first.ruleIds.length === 0 &&
      next.action === 'authorize' &&
      next.time - first.time <= breath;
    const repeats = isTurn(revoke, add) && isTurn(again, last) && forms.size === 1 && calls.every(byTerraform);
    return repeats && isFromLastApply(group, last)
      ? { ...ownIdAsPeer(group, [rule]), confidence: 'likely', calls }
      : [];
  });
}

const hasRewrite = ({ entries }: Claim<Rule>): boolean => entries.some((rule) => rule.written);

function inDeclarations({ groups, plan }: Evidence): Problem[] {
  return groups.flatMap((group) =>
    [...ownershipOf(group).standalone, ...(plan ? groupResources(group) : [])]
      .filter((owner) => hasRewrite(owner) && (!plan || owner.state.name === plan.state.name))
      .flatMap((owner) => rewritten(group, owner.entries, { owner })),
  );
}

/** A request counts while its rule is live or it keeps failing, and until the same rule is asked for again. */
function inRequests(group: Group): Problem[] {
  const requests = callsOf(group.calls, 'authorize', 'modify-rules').filter(byTerraform);
  return requests.flatMap((call) => {
    const odd = requestedBy(group, call).filter((rule) => rule.written);
    if (odd.length === 0 || (call.error && !group.failures.includes(call))) return [];
    const later = requests.filter(({ time }) => time > call.time).flatMap((other) => requestedBy(group, other));
    const standing = odd.filter((rule) => !includesEntry(later, rule) && includesEntry(currentEntries(group), rule));
    return standing.flatMap((rule) => rewritten(group, [rule], { owner: ownersOf(group, [rule])[0], call }));
  });
}

/** The provider leaves the ports out of a request for all protocols, so only the state shows them. */
function inCalls(evidence: Evidence): Problem[] {
  return evidence.groups
    .filter((group) => !group.deleted)
    .flatMap((group) => [
      ...inRequests(group),
      ...ownIdInCalls(group),
      ...callsOf(group.calls, 'authorize')
        .filter((call) => byTerraform(call) && !call.error)
        .flatMap((call) =>
          ownersOf(group, call.rules)
            .filter(hasRewrite)
            .flatMap((owner) => rewritten(group, owner.entries, { owner, call })),
        ),
    ]);
}

export const valueNormalisedByAws: Cause = {
  name: 'value-normalised-by-aws',
  givesWayTo: ['duplicate-in-request'],
  inCalls,
  inPlan: (evidence) => [...inDeclarations(evidence), ...evidence.groups.flatMap(ownIdInPlan)],
  inAudit: inDeclarations,
};
