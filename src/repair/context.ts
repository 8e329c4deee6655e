import type { Config } from '../config/config.ts';
import { assemble } from '../evidence/assemble.ts';
import type { Evidence, Subject } from '../evidence/evidence.ts';
import { type Call, rulesOf } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import type { Resource } from '../model/finding.ts';
import type { Account, Needs } from '../model/live.ts';
import { prefixListsIn, type Tags } from '../model/rule.ts';
import type { Store } from '../store/store.ts';
import { type Journal, openJournal } from './journal.ts';
import type { Step } from './step.ts';

/** Gives EC2's reason where it refused the call, and throws where the outcome is unknown. */
export type Writer = (resource: string, step: Step) => Promise<string | undefined>;

/** What the repairs of one account and region work with. */
export interface RepairContext {
  /** Who decides: the guard by its configured mode, or a person, who either only looks or has said yes. */
  actor: 'guard' | 'preview' | 'person';
  /** The person takes the steps that carry a risk too. */
  acceptsRisk?: boolean;
  config: Pick<Config, 'repair' | 'suppress' | 'ruleQuota' | 'settleSeconds'>;
  region?: string;
  store: Store;
  account: Account;
  write: Writer;
  /** At least those that have a part in these resources. */
  states(resources: string[]): Promise<States>;
  /** The known calls on a resource. There may be others among them. */
  calls(resource: Resource): Promise<Call[]>;
  wait(milliseconds: number): Promise<unknown>;
}

/** A context with the journal of one resource open. */
export type Site = RepairContext & { journal: Journal };

export async function siteOf({ id }: Resource, context: RepairContext): Promise<Site> {
  return { ...context, journal: await openJournal(context.store, id) };
}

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
  const [calls, states] = await Promise.all([context.calls(resource), context.states([id])]);
  const history = calls.filter((call) => call.resource === id);
  // The account is read last, so that it is as fresh as can be when a step follows.
  const live = await context.account.read(needsOf(resource, history));
  const evidence = assemble({ history, live, states, ruleQuota: context.config.ruleQuota });
  const subject = kind === 'vpn' || kind === 'table' ? evidence[kind](id) : evidence.group(id);
  return { ...evidence, readAt: Date.now(), subject };
}
