import type { Config } from '../config/config.ts';
import type { Call } from '../model/call.ts';
import type { States } from '../model/declaration.ts';
import type { Resource } from '../model/finding.ts';
import type { Account } from '../model/live.ts';
import type { Store } from '../store/store.ts';
import type { Step } from './step.ts';

/** Gives EC2's reason where it refused the call, and throws where the outcome is unknown. */
export type Writer = (resource: string, step: Step) => Promise<string | undefined>;

/** What the repairs of one account and region work with. */
export interface RepairContext {
  /** Who decides: the stack by its configured mode, or a person, who either only looks or has said yes. */
  actor: 'guard' | 'preview' | 'person';
  /** The person takes the steps that carry a risk too. */
  acceptsRisk?: boolean;
  config: Pick<Config, 'repair' | 'suppress' | 'ruleQuota' | 'settleSeconds'>;
  region?: string;
  store: Store;
  account: Account;
  write: Writer;
  states(): Promise<States>;
  /** The known calls on a resource. There may be others among them. */
  calls(resource: Resource): Promise<Call[]>;
  wait(milliseconds: number): Promise<unknown>;
}
