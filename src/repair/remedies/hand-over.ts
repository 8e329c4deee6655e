import { isMadeSince, wasSentInline } from '../../evidence/edits.ts';
import type { Group } from '../../evidence/evidence.ts';
import { currentEntries, makerOf } from '../../evidence/history.ts';
import { isInState, ownersOf } from '../../evidence/ownership.ts';
import { descriptionFaults } from '../../families/rule/limits.ts';
import { type Call, rulesOf } from '../../model/call.ts';
import { entriesWithout, includesEntry, sharedEntries } from '../../model/entry.ts';
import { allProtocols, describeRules, isOpenToAll, type Rule, unknownValue } from '../../model/rule.ts';
import { anyProtocol, digest, labelled, type Until } from '../../model/stand-in.ts';
import { ruleSteps } from '../step.ts';
import { allOf, type Case, type Decision, firstOf, lackOfRoom, noState, type RemedyOf } from './decision.ts';
import { otherOwner } from './other-owner.ts';
import { howStandInsGo, isCoveredByItsOwn, partsOf, untilRequested } from './stand-ins.ts';

/** The apply stopped at its revoke, which gives away the new protocol and nothing more. */
function untilNewProtocol({ direction, peer }: Rule, revoke: Call, live: Rule[]): Until {
  const named = rulesOf(revoke)[0]?.protocol ?? unknownValue;
  const protocol = named.startsWith(unknownValue) ? anyProtocol : named;
  const present = live.filter(
    (rule) => rule.direction === direction && rule.peer === peer && [rule.protocol, anyProtocol].includes(protocol),
  );
  return { protocol, besides: present.map((rule) => digest(rule.key)) };
}

/** EC2 does not track a TCP or UDP flow that is open to all one way, and open to all on every port the other way. */
function carriesUntrackedFlows(rule: Rule, live: Rule[]): boolean {
  const hasEveryPort = ({ protocol, fromPort, toPort }: Rule): boolean =>
    protocol === allProtocols || (fromPort === 0 && toPort === 65_535);
  const carries = (protocol: string, candidate: Rule): boolean => [protocol, allProtocols].includes(candidate.protocol);
  const opposite = live.filter(({ direction, peer }) => direction !== rule.direction && peer === rule.peer);
  return (
    isOpenToAll(rule) &&
    opposite.some(
      (other) =>
        ['tcp', 'udp'].some((protocol) => carries(protocol, rule) && carries(protocol, other)) &&
        (hasEveryPort(rule) || hasEveryPort(other)),
    )
  );
}

function risksOf(originals: Rule[], reopens: Rule[], group: Group, it: Case): string[] {
  const isDeclared = ownersOf(group, originals).length > 0;
  return allOf(
    reopens.length > 0 && `The next apply reopens what someone closed: ${describeRules(reopens, 6)}.`,
    !isInState(it, group) && noState,
    !isDeclared &&
      originals.some((rule) => !makerOf(group, rule)) &&
      'Nothing shows who made a rule that is in the way. A stack whose state was not read may declare it.',
    originals.some((rule) => makerOf(group, rule)?.caller.kind === 'program') &&
      'A program made a rule that is in the way. Make sure that it will not add it again.',
    originals.some((rule) => carriesUntrackedFlows(rule, currentEntries(group))) &&
      'EC2 does not track the connections of these rules, so they may drop when a rule changes.',
  );
}

export function handOver(remedy: RemedyOf<'hand-over'>, it: Case): Decision {
  const { inTheWay, requested, areOwn, reopens = [] } = remedy;
  const { trigger, repair, readAt: madeOn, finding } = it;
  const group = it.group(it.subject.id);
  const live = currentEntries(group);
  const oldOwner = ownersOf(group, inTheWay).find(
    ({ address, state }) => address === remedy.oldOwner?.address && state.name === remedy.oldOwner.state,
  );
  // Terraform forgets the old resource, so a peer of it that is left behind would stay open for good.
  const originals = sharedEntries(live, [...inTheWay, ...(oldOwner?.entries ?? [])]);
  if (originals.length === 0) return [];

  const isPutBack = (rule: Rule): boolean =>
    includesEntry(it.putBack, rule) && (makerOf(group, rule)?.time ?? 0) <= trigger.time;
  const isAnothers = firstOf(
    originals.some((rule) => isMadeSince(group, rule, trigger) && !isPutBack(rule)) &&
      'A rule in the way was made anew after these events, perhaps by an apply that has passed.',
    otherOwner(originals, oldOwner, areOwn, it),
    wasSentInline(group, requested) &&
      'The rules are inline, and their next apply would revoke the stand-ins. Plan again: the refresh takes the rule in.',
  );
  if (isAnothers) return { refusal: isAnothers };

  const uncovered = originals.filter((rule) => !isCoveredByItsOwn(group, rule));
  const parts = partsOf(uncovered, group);
  const standIns = uncovered.flatMap((original) => {
    const until =
      requested.length > 0
        ? untilRequested(original, originals, requested, live)
        : untilNewProtocol(original, trigger, live);
    const owner = oldOwner && digest(oldOwner.address);
    const label = { kind: 'hand-over', repair, original, until, owner, madeOn } as const;
    return (parts.get(original) ?? []).map((part) => labelled(part, label));
  });
  const indivisible = uncovered.filter((original) => !parts.get(original));
  const refusal = firstOf(
    indivisible.length > 0 && `No other rules admit exactly the traffic of ${describeRules(indivisible, 3)}.`,
    standIns.some(({ description }) => descriptionFaults(description).length > 0) &&
      'The group has too many rules like the new one to tell when the apply has made it.',
    lackOfRoom([...live, ...standIns], it),
    lackOfRoom([...entriesWithout(live, originals), ...standIns, ...requested], it),
  );
  if (refusal) return { refusal, instead: finding.fix };

  const cover =
    standIns.length > 0
      ? `Adds ${standIns.length} stand-ins that admit the same traffic, then revokes`
      : 'Its stand-ins are live, so this revokes';
  return [
    {
      steps: [...ruleSteps('authorize', standIns), ...ruleSteps('revoke', originals)],
      text: `${cover} ${describeRules(originals, 6)}. Next, plan and apply again, unchanged. ${howStandInsGo}`,
      risks: risksOf(originals, reopens, group, it),
    },
  ];
}
