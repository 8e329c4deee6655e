import type { Evidence, Group } from '../../evidence/evidence.ts';
import { lastingRemovals } from '../../evidence/history.ts';
import { groupResources, isInState, isListedByHolder, ownersOf } from '../../evidence/ownership.ts';
import { type Cover, coversOn, type Fate, fateOf, hasOutstayed } from '../../evidence/stand-ins.ts';
import { revoking } from '../../families/rule/fixes.ts';
import { byTerraform } from '../../model/call.ts';
import { sharedEntries } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { describeRules } from '../../model/rule.ts';
import { type Cause, isLive, noStateDoubt, type Problem } from '../cause.ts';

const mayBeNeeded =
  'An apply that still fails to make the rule looks the same, and then the stand-ins carry its traffic.';

type Judged = Cover & { fate: Fate };

function judgedCovers({ readAt }: Evidence, group: Group): Judged[] {
  return coversOn(group).map((cover) => ({ ...cover, fate: fateOf(group, cover, readAt) }));
}

function forgotten(evidence: Evidence, group: Group, { repair, original, standIns, fate }: Judged): Problem {
  const rule = describeRules([original]);
  const isSpare = fate === 'replaced' || fate === 'beside';
  const isSure = fate === 'replaced' || fate === 'dropped';
  const known = isInState(evidence, group);
  const condition = isSure ? 'Remove them.' : 'Once no repair is running and a new plan is empty, remove them.';
  return {
    on: group,
    severity: isSpare ? 'low' : 'high',
    confidence: fate === 'replaced' ? 'certain' : known || isSure ? 'likely' : 'possible',
    summary: isSpare
      ? `The stand-ins of repair ${repair} are still live beside ${rule}, and would keep it open if it were deleted.`
      : `The stand-ins of repair ${repair} keep ${rule} open, and no resource that was read declares it.`,
    why: 'A repair covers a rule with stand-ins until the next apply. Terraform does not know them, so they stay until the repair is finished.',
    facts: isLive(group, standIns),
    owners: groupResources(group),
    entries: standIns,
    fixes: [fix(condition, revoking(standIns), !isSure && !isSpare && { risk: mayBeNeeded })],
    doubts: known || isSpare ? [] : [noStateDoubt],
  };
}

/** A state that still has the original has not been applied since. Without one, only their age can excuse them. */
function isDue(group: Group, cover: Judged, now: number | undefined): boolean {
  const { fate } = cover;
  if (fate !== 'waiting' && fate !== 'beside') return true;
  const isDeclared = ownersOf(group, [cover.original]).length > 0;
  if (fate === 'waiting' && isDeclared) return false;
  const isExcused = cover.madeOn !== undefined || isDeclared || isListedByHolder(group, [cover.original]);
  return !isExcused || hasOutstayed(cover, now);
}

export const forgottenStandIn: Cause = {
  name: 'forgotten-stand-in',

  // Straight after an apply the repair is still to be finished, so calls raise it only once Terraform drops the rule.
  inCalls: (evidence) =>
    evidence.groups.flatMap((group) => {
      const left = judgedCovers(evidence, group).filter(({ fate }) => fate === 'dropped' || fate === 'unclaimed');
      if (left.length === 0) return [];
      const originals = left.map(({ original }) => original);
      const { call } =
        lastingRemovals(group).findLast(({ entries: rules }) => sharedEntries(rules, originals).length > 0) ?? {};
      if (!call || !byTerraform(call)) return [];
      const remedy = { kind: 'remove-stand-ins', call: call.id } as const;
      return left.map((cover) => ({ ...forgotten(evidence, group, cover), calls: [call], remedy }));
    }),

  inAudit: (evidence) =>
    evidence.groups.flatMap((group) =>
      judgedCovers(evidence, group)
        .filter((cover) => isDue(group, cover, evidence.readAt))
        .map((cover) => forgotten(evidence, group, cover)),
    ),
};
