import { describeError } from '../aws/errors.ts';

/** One line of `tfmedic doctor`. A warning is a choice that may be meant. */
export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  text: string;
  /** For a step of the self-test: how long it took, in milliseconds. */
  took?: number;
}

export const passed = (name: string, text: string): Check => ({ name, status: 'ok', text });
export const warned = (name: string, text: string): Check => ({ name, status: 'warning', text });
export const failed = (name: string, text: string): Check => ({ name, status: 'failed', text });

export const failure = (name: string, error: unknown): Check =>
  failed(name, describeError(error).split('\n', 1).join());

/** A check that cannot be made has failed, and holds up no other. */
export function attempt(name: string, checks: () => Promise<Check[]>): Promise<Check[]> {
  return checks().catch((error) => [failure(name, error)]);
}

/** What a function answers to `{selfTest: true}`. */
export interface RoleReport {
  checks: Check[];
  channels?: string[];
  settleSeconds?: number;
}

/** A read that passes by not failing. */
export const tried = (name: string, read: () => Promise<unknown>): Promise<Check[]> =>
  attempt(name, () => read().then(() => [passed(name, '')]));
