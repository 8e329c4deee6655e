import { minBy } from 'es-toolkit';
import type { Group, Subject } from '../evidence/evidence.ts';
import { lastCallOn } from '../evidence/history.ts';
import { ownersOf } from '../evidence/ownership.ts';
import { describeCall, families, isDuplicateIn, retriesEndAt } from '../families/index.ts';
import { effectOf, missedBy, stopsTheApply } from '../families/rule/calls.ts';
import { type Call, callsOf, rulesOf } from '../model/call.ts';
import type { Fact } from '../model/finding.ts';
import { fix } from '../model/fix.ts';
import { remembered } from '../model/remembered.ts';
import { describeRules, type Rule } from '../model/rule.ts';
import type { Cause, Problem } from './cause.ts';

const fields = ['direction', 'protocol', 'ports', 'peer'] as const;

const partOf = (rule: Rule, field: (typeof fields)[number]): string =>
  field === 'ports' ? `${rule.fromPort} to ${rule.toPort}` : rule[field];

const differences = (requested: Rule, live: Rule): number =>
  fields.filter((field) => partOf(requested, field) !== partOf(live, field)).length;

function besideNearest(group: Group | undefined, call: Call): Fact[] {
  const [requested] = rulesOf(call);
  const nearest = requested && minBy(group?.live?.rules ?? [], (live) => differences(requested, live));
  if (!requested || !nearest) return [];
  return [
    {
      when: 'now',
      text: `the nearest live rule is ${[nearest.id, describeRules([nearest])].filter(Boolean).join(', ')}`,
    },
    ...fields.map((field) => {
      const [value, live] = [requested, nearest].map((rule) => partOf(rule, field));
      return {
        when: 'now',
        text: `${field}: requested ${value}, ${live === value ? 'and the same is live' : `but live is ${live}`}`,
      };
    }),
  ];
}

const sideOf = ({ direction, peer }: Rule): string => `${direction} ${peer}`;

const lastRevokedAt = remembered(
  ({ calls }: Group) =>
    new Map(callsOf(calls, 'revoke').flatMap((call) => effectOf(call).map((rule) => [sideOf(rule), call.time]))),
);

/** A revoke also misses when its rule is gone already. The next refresh sees that, and newer providers do not even stop. */
function leftNothingBehind(group: Group, call: Call): boolean {
  if (call.action !== 'revoke' || missedBy(call).length === 0) return false;
  const removedBefore = call.rules.some((rule) => lastCallOn(group, 'remove', rule, call.time));
  const removedSince = call.rules.some((rule) => (lastRevokedAt(group).get(sideOf(rule)) ?? 0) > call.time);
  if (removedBefore || removedSince) return true;
  const isSuspect = (live: Rule): boolean =>
    call.rules.some((rule) => differences(rule, live) <= 1) &&
    ownersOf(group, [live]).length === 0 &&
    (lastCallOn(group, 'add', live)?.time ?? 0) < call.time;
  return group.live !== undefined && !stopsTheApply(call) && !group.live.rules.some(isSuspect);
}

/** Other causes account for every duplicate, and are silent once it has been mended. */
const isAccountedFor = (call: Call): boolean =>
  !call.incomplete &&
  (call.error?.code === 'InvalidGroup.Duplicate' || families.some((family) => isDuplicateIn(family, call)));

function unexplained(subject: Subject, call: Call, group?: Group): Problem {
  return {
    on: subject,
    severity: 'medium',
    confidence: 'possible',
    summary: `Terraform failed to ${describeCall(call)}.`,
    why: 'It is not an error that a healthy apply makes, and no known cause fits it.',
    calls: [call],
    facts: [
      ...(call.error?.message ? [{ when: 'error', text: call.error.message }] : []),
      ...besideNearest(group, call),
    ],
    entries: rulesOf(call),
    fixes: [fix('Compare the request with what is live, and plan again: the refresh may settle it.')],
    settlesAt: retriesEndAt(call, subject.applyOf(call)),
    wantsHistoryOf:
      call.error?.code === 'InvalidPermission.NotFound' &&
      !subject.calls.some(({ action }) => action === 'create-group')
        ? [subject.id]
        : [],
  };
}

export const unexplainedFailure: Cause = {
  name: 'unexplained-failure',
  givesWayTo: 'any',
  inCalls: ({ subjects, group }) =>
    subjects.flatMap((subject) => {
      const own = subject.topic.kind === 'group' ? group(subject.id) : undefined;
      return subject.failures
        .filter((call) => !isAccountedFor(call) && !(own && leftNothingBehind(own, call)))
        .map((call) => unexplained(subject, call, own));
    }),
};
