import { defaultRuleQuota } from '../families/rule/limits.ts';

/** Apart from the schema, so that a run without a configuration file loads no parser. */
export const defaults = {
  states: [],
  skipStates: [],
  ruleQuota: defaultRuleQuota,
  settleSeconds: 60,
  audit: { regions: [], roles: [] },
  notify: {
    sns: { format: 'json' as const, routes: [] },
    eventBridge: { bus: 'default', routes: [] },
    slack: [],
    digestAfter: 5,
  },
  suppress: [],
  repair: { mode: 'off' as const },
};
