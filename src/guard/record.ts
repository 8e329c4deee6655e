import { memoize } from 'es-toolkit';
import { isNormalError } from '../families/index.ts';
import { missedBy } from '../families/rule/calls.ts';
import { parseJsonText } from '../input/json.ts';
import { byTerraform, type Call } from '../model/call.ts';
import { indexBy } from '../model/index-by.ts';
import { toCall } from '../sources/cloudtrail/record.ts';
import { historyOf, saveCall } from '../store/history.ts';
import { lookOnceQuiet } from './due.ts';
import type { Core } from './runtime.ts';

function wentWrong(call: Call): boolean {
  const failed = call.error !== undefined || (call.action === 'revoke' && missedBy(call).length > 0);
  return failed && byTerraform(call) && !isNormalError(call);
}

async function save(core: Core, body: string): Promise<Call | undefined> {
  const call = toCall(parseJsonText(body, 'The event'));
  if (!call) return undefined;
  await saveCall(core.store, call);
  core.count('CallsRecorded');
  // The guard's own calls are evidence, but no reason to look.
  return call.caller.kind === 'guard' ? undefined : call;
}

/** Keeps each event's call, and asks for one look at each history that the batch adds to. */
export async function record(core: Core, bodies: string[]): Promise<PromiseSettledResult<void>[]> {
  const saving = bodies.map((body) => save(core, body));
  const saved = (await Promise.allSettled(saving)).flatMap((result) => ('value' in result && result.value) || []);
  const byHistory = indexBy(saved, (call) => [historyOf(call.resource)]);
  const askForLook = memoize((history: string) =>
    lookOnceQuiet(core, history, (byHistory.get(history) ?? []).some(wentWrong)),
  );
  return Promise.allSettled(saving.map((saved) => saved.then((call) => call && askForLook(historyOf(call.resource)))));
}
