import { assemble } from '../evidence/assemble.ts';
import type { Evidence, Subject } from '../evidence/evidence.ts';
import { type Call, rulesOf } from '../model/call.ts';
import type { Resource } from '../model/finding.ts';
import type { Needs } from '../model/live.ts';
import { prefixListsIn, type Tags } from '../model/rule.ts';
import type { RepairContext } from './context.ts';

/** The evidence on one resource as it is now. A finding may be hours old, so no repair goes by what it saw. */
export interface Look extends Evidence {
  readAt: number;
  subject: Subject<{ tags: Tags }>;
}

function needsOf({ id, kind }: Resource, calls: Call[]): Needs {
  if (kind === 'vpn') return { vpns: true };
  return kind === 'table' ? { tables: [id] } : { groups: [id], prefixLists: prefixListsIn(calls.flatMap(rulesOf)) };
}

export async function lookAt(resource: Resource, context: RepairContext): Promise<Look> {
  const { id, kind } = resource;
  const [calls, states] = await Promise.all([context.calls(resource), context.states()]);
  const history = calls.filter((call) => call.resource === id);
  // The account is read last, so that it is as fresh as can be when a step follows.
  const live = await context.account.read(needsOf(resource, history));
  const evidence = assemble({ history, live, states, ruleQuota: context.config.ruleQuota });
  const subject = kind === 'vpn' || kind === 'table' ? evidence[kind](id) : evidence.group(id);
  return { ...evidence, readAt: Date.now(), subject };
}
