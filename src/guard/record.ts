import { attempt, memoize } from 'es-toolkit';
import { isNormalError, readerOf } from '../families/index.ts';
import { missedBy } from '../families/rule/calls.ts';
import { parseJsonText } from '../input/json.ts';
import { byTerraform, type Call } from '../model/call.ts';
import { indexBy } from '../model/index-by.ts';
import { toCall } from '../sources/cloudtrail/record.ts';
import { historiesOf, saveCall } from '../store/history.ts';
import { lookOnceQuiet } from './due.ts';
import { dummyKey } from './names.ts';
import type { Core } from './runtime.ts';

/** A call as the guard stores it, with what `tfmedic doctor --self-test` wants to know of its way there. */
export type Received = Call & { carriedKey?: boolean; wasFetched?: boolean };

function wentWrong(call: Call): boolean {
  const failed = call.error !== undefined || (call.action === 'revoke' && missedBy(call).length > 0);
  return failed && byTerraform(call) && !isNormalError(call);
}

/** Keeps each call, and asks for one look at each history that they add to. */
export async function keep(
  core: Core,
  calls: Promise<Received | undefined>[],
): Promise<PromiseSettledResult<unknown>[]> {
  async function save(call: Call | undefined): Promise<Call | undefined> {
    if (!call) return undefined;
    await saveCall(core.store, call);
    core.count('CallsRecorded');
    // The guard's own calls are evidence, but no reason to look.
    return call.caller.kind === 'guard' ? undefined : call;
  }
  const saving = calls.map((call) => call.then(save));
  const saved = (await Promise.allSettled(saving)).flatMap((result) => ('value' in result && result.value) || []);
  const byHistory = indexBy(saved, historiesOf);
  const askForLook = memoize((history: string) =>
    lookOnceQuiet(core, history, byHistory.get(history)?.some(wentWrong) ? 'failure' : 'call'),
  );
  return Promise.allSettled(
    saving.map((one) => one.then((call) => call && Promise.all(historiesOf(call).map(askForLook)))),
  );
}

const isWhole = (call: Call): boolean => !call.incomplete && !readerOf(call.action).isLacking?.(call);

/** A rule rebuilds a VPN event from the fields that it expects, and escapes none of them. What that spoils is fetched. */
async function read(core: Core, body: string): Promise<Received | undefined> {
  const [error, read] = attempt(() => toCall(parseJsonText(body, 'The event')));
  const call = read ? { ...read, carriedKey: body.includes(dummyKey) || undefined } : undefined;
  const [, event] = /"eventID": ?"([\w-]{1,64})"/.exec(body) ?? [];
  if (event && (error || (call && !isWhole(call)))) return void (await core.timers({ event, since: Date.now(), call }));
  if (error) throw error;
  return call;
}

export function record(core: Core, bodies: string[]): Promise<PromiseSettledResult<unknown>[]> {
  return keep(
    core,
    bodies.map((body) => read(core, body)),
  );
}
