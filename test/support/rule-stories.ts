import { authorize, declared, liveGroup, rule } from './story.ts';

export const day = 86_400;
export const https = rule('ingress tcp 443 10.1.0.0/16');
export const https2 = rule('ingress tcp 443 10.2.0.0/16');
export const ssh = rule('ingress tcp 22 10.9.0.0/24');

export const live = (...rules) => ({ groups: [liveGroup(rules)] });
export const group = (rules = [], more = {}) =>
  declared('group', 'aws_security_group.web', { entries: rules, inline: [], ...more });
export const legacy = (name, rules, more) =>
  declared('rules', `aws_security_group_rule.${name}`, { entries: rules, ...more });
export const perRule = (name, rules, more) =>
  declared('rules', `aws_vpc_security_group_ingress_rule.${name}`, { entries: rules, ...more });
export const duplicate = (rules, more) => authorize(rules, { at: day, error: 'InvalidPermission.Duplicate', ...more });
export const unchanged = { action: 'no-op' };
export const updated = { action: 'update' };

export const codeOf = (finding) => finding.fix.flatMap(({ code }) => code?.text ?? []).join('\n');
