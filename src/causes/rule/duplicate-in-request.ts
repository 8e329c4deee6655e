import type { Evidence } from '../../evidence/evidence.ts';
import { repeatedEntries } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { describeRules } from '../../model/rule.ts';
import { type Cause, type Problem, requester } from '../cause.ts';
import { failedRequests } from '../entries/requests.ts';

function listedTwice(evidence: Evidence): Problem[] {
  return failedRequests(evidence.groups, /^InvalidParameterValue$/).flatMap(({ parent: group, call, requested }) => {
    const repeated = repeatedEntries(requested);
    if (repeated.length === 0) return [];
    const copies = requested.filter(({ key }) => key === repeated[0]?.key);
    const inSeveralBlocks = new Set(copies.map((rule) => rule.description)).size > 1;
    const spellings = new Set(copies.map((rule) => rule.written?.peer ?? rule.peer));
    return {
      on: group,
      severity: 'high',
      confidence: 'certain',
      summary: `${requester(call)} names the same rule twice in one call: ${describeRules(repeated, 3)}.`,
      why: `EC2 refuses the whole call when a rule repeats.${spellings.size > 1 ? ` To EC2, ${[...spellings].join(' and ')} are one peer.` : ''}`,
      calls: [call],
      entries: repeated,
      fixes: [
        fix(
          inSeveralBlocks
            ? 'Keep the peer in one inline block only: a different description does not make a different rule.'
            : 'Wrap the list of peers in distinct(), or delete the repeated entry.',
        ),
      ],
    };
  });
}

export const duplicateInRequest: Cause = {
  name: 'duplicate-in-request',
  inCalls: listedTwice,
  inPlan: listedTwice,
};
