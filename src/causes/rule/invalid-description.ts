import { uniq } from 'es-toolkit';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { requestedBy } from '../../evidence/history.ts';
import { descriptionFaults, longestDescription } from '../../families/rule/limits.ts';
import { fix } from '../../model/fix.ts';
import { changesOf } from '../../model/plan.ts';
import type { Cause, Problem } from '../cause.ts';

function refused(group: Group, described: { description?: string }[], source: Partial<Problem>): Problem[] {
  return uniq(described.map(({ description }) => description)).flatMap((description) => {
    const faults = descriptionFaults(description);
    if (faults.length === 0) return [];
    return {
      on: group,
      severity: 'high',
      confidence: 'certain',
      summary: `EC2 refuses the description ${JSON.stringify(description?.slice(0, 80))}: it has ${faults.join(', ')}.`,
      why: `A description may have up to ${longestDescription} ASCII letters, digits, spaces and ._-:/()#,@[]+=&;{}!$* only.`,
      fixes: [fix(`Rewrite the description without ${faults.join(', ')}.`)],
      ...source,
    };
  });
}

function inCalls({ groups }: Evidence): Problem[] {
  return groups.flatMap((group) =>
    group.failures
      .filter((call) => call.error?.code === 'InvalidParameterValue')
      .flatMap((call) => {
        const described = call.action === 'create-group' ? [call] : requestedBy(group, call);
        return refused(group, described, { calls: [call] });
      }),
  );
}

export const invalidDescription: Cause = {
  name: 'invalid-description',
  inCalls,
  inPlan: (evidence) => [
    ...inCalls(evidence),
    ...changesOf(evidence.plan.changes, 'group').flatMap(({ before, after }) =>
      after && after.resource !== before?.resource
        ? refused(evidence.group(after.resource), [after], { owners: [after] })
        : [],
    ),
  ],
};
