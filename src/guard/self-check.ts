import { describeError } from '../aws/errors.ts';
import type { Sources } from '../engine/verdicts.ts';
import type { Channel } from '../notify/notice.ts';

/** One line of `tfmedic doctor`. A warning is a choice that may be meant. */
export interface Check {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  text: string;
}

export const passed = (name: string, text: string): Check => ({ name, status: 'ok', text });
export const warned = (name: string, text: string): Check => ({ name, status: 'warning', text });
export const failed = (name: string, text: string): Check => ({ name, status: 'failed', text });

/** A check that cannot be made has failed, and holds up no other. */
export function attempt(name: string, checks: () => Promise<Check[]>): Promise<Check[]> {
  return checks().catch((error) => [failed(name, describeError(error).split('\n', 1).join())]);
}

export async function checkStates({ states }: Pick<Sources, 'states'>): Promise<Check[]> {
  const { readable, unreadable } = await states();
  if (unreadable.length > 0) return unreadable.map(({ name, reason }) => failed('states', `${name}: ${reason}`));
  return readable.length > 0
    ? [passed('states', `${readable.length} readable`)]
    : [warned('states', 'None was found, so findings name no Terraform address. List them under `states`.')];
}

async function checkChannel(channel: Channel): Promise<Check[]> {
  await channel.send({ kind: 'test' });
  return [passed(channel.name, 'Took a test message')];
}

/** Runs in a function, for `tfmedic doctor`: what counts is the deployed configuration and that function's rights. */
export async function selfCheck({ sources, channels }: { sources: Sources; channels: Channel[] }): Promise<Check[]> {
  const checks = await Promise.all([
    attempt('states', () => checkStates(sources)),
    ...channels.map((channel) => attempt(channel.name, () => checkChannel(channel))),
  ]);
  return checks.flat();
}
