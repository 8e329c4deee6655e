import { uniqBy } from 'es-toolkit';
import type { Evidence } from '../../evidence/evidence.ts';
import { givenSource, holdersOf, isInstalled } from '../../evidence/ownership.ts';
import { argumentsFor, dropping } from '../../families/rule/declare.ts';
import { typeOf } from '../../model/address.ts';
import type { Call } from '../../model/call.ts';
import { distinctEntries, entriesWithout, repeatedEntries, sharedEntries } from '../../model/entry.ts';
import { ask, type Fix, fix, type Part, set } from '../../model/fix.ts';
import { describeRules, legacyRuleType, type Rule, writtenPeer } from '../../model/rule.ts';
import type { InlineBlock } from '../../model/source.ts';
import { type Cause, type Problem, requester } from '../cause.ts';
import { type FailedRequest, failedRequests } from '../entries/requests.ts';

/** Of the copies of each rule, the first stays. */
function droppingRepeats(address: string, rules: Rule[], block: string[] = []): Part[] {
  const first = new Set(distinctEntries(rules).map(writtenPeer));
  return uniqBy(repeatedEntries(rules), writtenPeer).map((rule) =>
    dropping(address, rule, Number(first.has(writtenPeer(rule))), block),
  );
}

/** A block loses the peers that an earlier one has, and goes if it has no others. */
function inBlocks(address: string, blocks: InlineBlock[], direction: string): Part[] {
  const seen: Rule[] = [];
  return blocks.flatMap(({ index, dynamic, made }) => {
    const rules = made.flatMap((item) => item.entries);
    const [path, again] = [[direction, String(index)], distinctEntries(sharedEntries(rules, seen))];
    seen.push(...rules);
    if (dynamic) return [];
    if (entriesWithout(rules, again).length === 0) return [{ op: 'remove', address, path }];
    return [
      ...again.map((rule) => dropping(address, rule, 0, path)),
      ...droppingRepeats(address, entriesWithout(rules, again), path),
    ];
  });
}

function fixesFor(
  evidence: Evidence,
  { parent, call, requested }: FailedRequest<Rule, Call>,
  inSeveralBlocks: boolean,
): Fix[] {
  const title = inSeveralBlocks
    ? 'Keep the peer in one inline block only: a different description does not make a different rule.'
    : 'Delete the repeated entry from the list of peers, or wrap the list in distinct().';
  const { address } = call;
  const [rule] = repeatedEntries(requested);
  const source = givenSource(evidence);
  if (!address || !rule) return [fix(title)];
  if (typeOf(address) !== legacyRuleType) {
    const edits = inBlocks(address, source?.inlineBlocks(address, rule.direction, parent.id) ?? [], rule.direction);
    const wanted = holdersOf(parent)
      .find((one) => one.address === address)
      ?.entries.filter(({ direction }) => direction === rule.direction);
    return [
      fix(
        title,
        edits,
        edits.length > 0 && { ...ask(address, wanted && distinctEntries(wanted)), inline: [rule.direction] },
      ),
    ];
  }
  const [argument, once] = [argumentsFor(rule).list, ask(address, distinctEntries(requested))];
  const deletions = droppingRepeats(address, requested);
  const list = source?.expressionAt(address, argument);
  // A list that is written elsewhere may serve other resources too.
  const isShared = list !== undefined && !list.startsWith('[') && !isInstalled(evidence, address);
  const isSpeltAlike = requested.every((one) => writtenPeer(one) === one.peer);
  const wrapping = fix(
    'Wrap the list of peers in distinct().',
    set(address, argument, { expression: `distinct(${list})` }),
    once,
  );
  const deleting = fix('Delete the repeated entry from the list of peers.', deletions, once);
  return !list || !isSpeltAlike ? [deleting] : isShared ? [wrapping] : [deleting, wrapping];
}

function listedTwice(evidence: Evidence): Problem[] {
  return failedRequests(evidence.groups, 'InvalidParameterValue').flatMap((failed) => {
    const { parent: group, call, requested } = failed;
    const repeated = repeatedEntries(requested);
    if (repeated.length === 0) return [];
    const copies = requested.filter(({ key }) => key === repeated[0]?.key);
    const inSeveralBlocks = new Set(copies.map((rule) => rule.description)).size > 1;
    const spellings = new Set(copies.map(writtenPeer));
    return {
      on: group,
      severity: 'high',
      confidence: 'certain',
      summary: `${requester(call)} names the same rule twice in one call: ${describeRules(repeated, 3)}.`,
      why: `EC2 refuses the whole call when a rule repeats.${spellings.size > 1 ? ` To EC2, ${[...spellings].join(' and ')} are one peer.` : ''}`,
      calls: [call],
      entries: repeated,
      fixes: fixesFor(evidence, failed, inSeveralBlocks),
    };
  });
}

export const duplicateInRequest: Cause = {
  name: 'duplicate-in-request',
  inCalls: listedTwice,
  inPlan: listedTwice,
};
