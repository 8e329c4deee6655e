import { currentEntries } from '../evidence/history.ts';
import { entriesWithout } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import type { Direction, Rule, Tags } from '../model/rule.ts';
import type { TunnelOptionName, TunnelOptions } from '../model/tunnel.ts';
import type { Look } from './context.ts';
import { withDefaults } from './tunnel-options.ts';

export interface RuleStep {
  action: 'authorize' | 'revoke';
  direction: Direction;
  /** For a revoke, as they were read: with ids, descriptions and tags. */
  rules: Rule[];
  tags?: Tags;
}

export interface TunnelStep {
  action: 'modify-tunnel';
  outsideAddress: string;
  from: TunnelOptions;
  to: TunnelOptions;
}

/** One call to EC2. */
export type Step = RuleStep | TunnelStep | { action: 'enable-propagation' | 'disable-propagation'; gateway: string };

/** A call has one direction, and an authorize gives all its rules the same tags. */
export function ruleSteps(action: RuleStep['action'], rules: Rule[]): Step[] {
  const tagsOf = (rule: Rule): Tags | undefined => (action === 'authorize' ? rule.tags : undefined);
  const calls = indexBy(rules, (rule) => [`${rule.direction} ${JSON.stringify(tagsOf(rule) ?? {})}`]);
  return [...calls.values()].flatMap((rules) =>
    rules.slice(0, 1).map((first) => ({ action, direction: first.direction, rules, tags: tagsOf(first) })),
  );
}

export function rulesIn(steps: Step[], action: RuleStep['action']): Rule[] {
  return steps.flatMap((step) => (step.action === action ? step.rules : []));
}

export function hasTakenEffect(step: Step, look: Look): boolean {
  const { id, live } = look.subject;
  if (!live) return false;
  switch (step.action) {
    case 'authorize':
      return entriesWithout(step.rules, currentEntries(look.group(id))).length === 0;
    case 'revoke':
      // By id, since an apply may have made the same rule again by now.
      return !currentEntries(look.group(id)).some((live) => step.rules.some((rule) => rule.id === live.id));
    case 'enable-propagation':
    case 'disable-propagation':
      return look.table(id).live?.propagatingGateways.includes(step.gateway) === (step.action === 'enable-propagation');
    case 'modify-tunnel': {
      const tunnel = look.vpn(id).live?.tunnels.find(({ outsideAddress }) => outsideAddress === step.outsideAddress);
      const options = withDefaults(tunnel?.options ?? {});
      return Object.entries(step.to).every(([name, value]) => options[name as TunnelOptionName] === value);
    }
  }
}
