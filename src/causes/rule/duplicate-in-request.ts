import type { Evidence } from '../../evidence/evidence.ts';
import { repeatedRules } from '../../families/rule/limits.ts';
import { describeRules } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { refusals, requester } from '../entries/requests.ts';

function listedTwice(evidence: Evidence): Problem[] {
  return refusals(evidence, /^InvalidParameterValue$/).flatMap(({ group, call, requested }) => {
    const repeated = repeatedRules(requested);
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
      rules: repeated,
      fix: [
        inSeveralBlocks
          ? { text: 'Keep the peer in one inline block only: a different description does not make a different rule.' }
          : { text: 'Wrap the list of peers in distinct(), or delete the repeated entry.' },
      ],
    };
  });
}

export const duplicateInRequest: Cause = {
  name: 'duplicate-in-request',
  watches: ['authorize'],
  inCalls: listedTwice,
  inPlan: listedTwice,
};
