import type { Subject } from '../evidence/evidence.ts';
import { describeCall, readerOf } from '../families/index.ts';
import { isDefaultEgress } from '../families/rule/calls.ts';
import { type Call, isDenial, rulesOf } from '../model/call.ts';
import { fix } from '../model/fix.ts';
import { describeRules } from '../model/rule.ts';
import type { Cause, Problem } from './cause.ts';

/** Such as `ec2:RevokeSecurityGroupEgress`. */
function actionOf(call: Call): string {
  const isReplace = 'isReplace' in call && call.isReplace === true;
  const ending = 'direction' in call ? (call.direction === 'egress' ? 'Egress' : 'Ingress') : '';
  const names = readerOf(call.action).events.filter(
    (name) => name.endsWith(ending) && name.startsWith('Replace') === isReplace,
  );
  return names.map((name) => `ec2:${name}`).join(' or ');
}

function leftBehind(call: Call): string {
  const rules = rulesOf(call);
  if (call.action !== 'revoke' || rules.length === 0) return '';
  return rules.every(isDefaultEgress)
    ? ` All egress is left open: the new group keeps AWS's own rule, ${describeRules(rules)}.`
    : ` This stays open: ${describeRules(rules, 3)}.`;
}

function refused(subject: Subject, call: Call): Problem {
  const { principal } = call.caller;
  const byOrganisation = /service control policy/i.test(call.error?.message ?? '');
  const isHalfMade = call.action === 'revoke' && call.rules.length > 0 && call.rules.every(isDefaultEgress);
  return {
    on: subject,
    severity: 'high',
    confidence: 'certain',
    summary: `${principal} may not call ${actionOf(call)}.${leftBehind(call)}`,
    why: `${byOrganisation ? 'A policy of the organisation' : 'IAM, or a policy of the organisation,'} refused to ${describeCall({ ...call, error: undefined })}. Terraform stops at that resource, and undoes nothing.`,
    calls: [call],
    facts: call.error?.message ? [{ when: 'error', text: call.error.message }] : [],
    entries: 'entry' in call ? [call.entry] : rulesOf(call),
    fixes: [
      fix(
        byOrganisation
          ? `Ask whoever runs the organisation to allow ${actionOf(call)} for that role, then apply again.`
          : `Allow ${actionOf(call)} for that role, then apply again. If it is allowed already, look at the policy's conditions, such as those on tags.`,
        isHalfMade && 'The group is tainted, so that apply replaces it.',
      ),
    ],
  };
}

export const permissionDenied: Cause = {
  name: 'permission-denied',
  inCalls: ({ subjects }) =>
    subjects.flatMap((subject) => subject.failures.filter(isDenial).map((call) => refused(subject, call))),
};
