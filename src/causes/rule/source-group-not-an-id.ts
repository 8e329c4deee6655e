import { groupNamed } from '../../evidence/complete-calls.ts';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { declaredGroups, groupResources } from '../../evidence/ownership.ts';
import { peerIsNoId } from '../../families/rule/limits.ts';
import { fix } from '../../model/fix.ts';
import { hclString } from '../../model/hcl.ts';
import { type Rule, writtenPeer } from '../../model/rule.ts';
import { type Cause, type Problem, requester } from '../cause.ts';
import { failedRequests } from '../entries/requests.ts';

/** The id, or in a plan the address, of the group that a name or an ARN stands for. */
function groupMeant(evidence: Evidence, group: Group, { peer }: Rule): string | undefined {
  const vpc = group.live?.vpc ?? groupResources(group)[0]?.vpc;
  const named = groupNamed(evidence.live.groups ?? [], peer, vpc) ?? groupNamed(declaredGroups(evidence), peer, vpc);
  return named?.id ?? /sg-[0-9a-f]+$/.exec(peer)?.[0] ?? /^(.*aws_.+)\.(name|arn)$/.exec(peer)?.[1];
}

function advice(evidence: Evidence, group: Group, rule: Rule): string {
  const id = groupMeant(evidence, group, rule);
  if (!id) return `Give the group's id in place of ${hclString(rule.peer)}: refer to .id, not .name.`;
  const [resource] = groupResources(evidence.group(id));
  if (resource)
    return `Give the group's id: ${resource.address}.id${id.startsWith('sg-') ? `, which is ${id} here` : ''}.`;
  return id.startsWith('sg-')
    ? `Give the group's id, which is ${id} here. Look it up with data "aws_security_group", so that the code serves every workspace.`
    : `Give the group's id: ${id}.id.`;
}

function notAnId(evidence: Evidence): Problem[] {
  return failedRequests(evidence.groups, /^(InvalidGroup|InvalidParameter|MissingParameter)/).flatMap(
    ({ parent: group, call, requested }) =>
      requested
        .filter((rule) => peerIsNoId(rule, call.action === 'modify-rules'))
        .map((rule): Problem => {
          const hasAccount = rule.peer.startsWith('sg-');
          return {
            on: group,
            severity: 'high',
            confidence: 'certain',
            summary: `${requester(call)} gives ${hclString(writtenPeer(rule))} where a group's id belongs.`,
            why: hasAccount
              ? 'The rule is changed in place, and that call takes no account before the id, although a create does.'
              : 'A source group is known by its id. A name works only in a default VPC, and an ARN nowhere.',
            calls: [call],
            entries: [rule],
            fixes: [
              fix(
                hasAccount
                  ? `Have the rule created anew rather than modified (apply with -replace), or give ${rule.peer} alone.`
                  : advice(evidence, group, rule),
              ),
            ],
          };
        }),
  );
}

export const sourceGroupNotAnId: Cause = {
  name: 'source-group-not-an-id',
  inCalls: notAnId,
  inPlan: notAnId,
};
