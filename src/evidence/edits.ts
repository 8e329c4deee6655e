import { isNormalError } from '../families/index.ts';
import { effectOf } from '../families/rule/calls.ts';
import { byTerraform, type Call, callsOf, type RuleCall, succeeded } from '../model/call.ts';
import { entriesWithout, sharedEntries } from '../model/entry.ts';
import { describeTraffic, type Rule } from '../model/rule.ts';
import type { Group } from './evidence.ts';
import { changesTo, currentEntries, makerOf } from './history.ts';
import { groupResources, ownershipOf } from './ownership.ts';

/** Terraform's requests for rules that EC2 refused. Each shows an edit that was pending then. */
export function refusedRequests({ calls }: Group): RuleCall[] {
  return callsOf(calls, 'authorize').filter((call) => call.error && byTerraform(call) && !isNormalError(call));
}

export function passedRequestsAfter({ calls }: Group, time: number): RuleCall[] {
  return callsOf(calls, 'authorize').filter((call) => succeeded(call) && byTerraform(call) && call.time > time);
}

export function areLive(group: Group, rules: Rule[]): boolean {
  return entriesWithout(rules, currentEntries(group)).length === 0;
}

/** The live rule is not the one that was there when the call was made, nor a repair's copy of that. */
export function isMadeSince(group: Group, live: Rule, { time }: Call): boolean {
  const last = changesTo(group, live).at(-1);
  if (!last) return false;
  const recordedId = sharedEntries(last.rules, [live])[0]?.id;
  // A read may lag, and still show the very rule that was revoked.
  if (last.action === 'revoke') return recordedId === undefined || recordedId !== live.id;
  return (makerOf(group, live)?.time ?? 0) > time || (recordedId ?? live.id) !== live.id;
}

/** An edited form of the request has been applied since: the calls show it, or a state does. */
export function isSuperseded(group: Group, refused: RuleCall): boolean {
  const made = sharedEntries(currentEntries(group), refused.rules).filter((rule) => isMadeSince(group, rule, refused));
  return (
    passedRequestsAfter(group, refused.time).some(
      ({ rules, caller }) =>
        caller.principal === refused.caller.principal && sharedEntries(rules, refused.rules).length > 0,
    ) ||
    ownershipOf(group).standalone.some(
      ({ entries: rules }) => sharedEntries(rules, made).length > 0 && areLive(group, rules),
    )
  );
}

/**
 * Only inline rules put several permissions in one call, or leave a request that failed in the group's own resource,
 * where a refresh would have put only what is live.
 */
export function wasSentInline(group: Group, requested: Rule[], revoked: Rule[] = []): boolean {
  const asItWas = ({ key, description }: Rule): string => `${key} ${description}`;
  const seen = [...currentEntries(group), ...callsOf(group.calls, 'authorize', 'revoke').flatMap(effectOf)];
  const everLive = new Set(seen.map(asItWas));
  const unmade = new Set(requested.map(asItWas).filter((rule) => !everLive.has(rule)));
  return (
    new Set(revoked.map(describeTraffic)).size > 1 ||
    groupResources(group).some(({ entries: rules }) => rules.some((rule) => unmade.has(asItWas(rule))))
  );
}
