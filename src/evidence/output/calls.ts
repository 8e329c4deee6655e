import { isAdd } from '../../families/index.ts';
import { withoutKeys } from '../../families/tunnel/calls.ts';
import type { Call, Caller } from '../../model/call.ts';
import { slotOf } from '../../model/entry.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Live } from '../../model/live.ts';
import { digest } from '../../model/stand-in.ts';
import { second } from '../../model/time.ts';
import type { Applied, Draft } from './applied.ts';
import { failedCall } from './failed.ts';
import { guessedRemovals } from './guessed.ts';
import { passedCalls } from './passed.ts';
import { passedInSlots } from './slots.ts';

function draftsOf(apply: Applied, live: Live): Draft[] {
  const failed = apply.failures.map((failure) => failedCall(failure, apply, live));
  const passed = [
    ...apply.operations.flatMap((operation) => passedInSlots(operation, apply) ?? passedCalls(operation, apply, live)),
    ...(apply.plan ? [] : guessedRemovals(apply.operations, failed, live)),
  ];
  // Of two creates that race, the one that passed came first.
  const slotsOf = ({ rules = [], entry }: Draft): string[] => (entry ? [entry] : rules).map(slotOf);
  const madeAt = new Map(
    passed.filter(({ action }) => isAdd(action)).flatMap((call) => slotsOf(call).map((slot) => [slot, call.at + 1])),
  );
  const late = failed.map((call) => ({
    ...call,
    at: Math.max(call.at, ...slotsOf(call).map((slot) => madeAt.get(slot) ?? 0)),
  }));
  return [...passed, ...late].sort((a, b) => a.at - b.at);
}

function callerOf({ action, failure }: Draft, { states, plan }: Applied): Caller {
  const known = plan?.state ?? states.readable.find(({ source }) => source) ?? states.readable[0];
  // Whether the provider stops at a revoke that misses tells its age.
  const age = failure ? { providerBelow: '4.24.0' } : { providerFrom: '4.24.0', providerBelow: undefined };
  const toolchain = {
    ...known?.toolchain,
    ...(action === 'revoke' && (!failure || failure.code.endsWith('NotFound')) && age),
  };
  return { kind: 'terraform', name: 'Terraform', principal: 'this apply', session: 'this apply', toolchain };
}

function errorOf({ action, error, failure }: Draft): Call['error'] {
  if (!failure) return error;
  const { code, message } = failure;
  return { code, message: /vpn|tunnel/.test(action) ? withoutKeys(code, message, {}, true) : message };
}

/** The calls that an apply must have made. Those on one resource are a second apart, and end at `now`. */
export function callsInOutput(apply: Applied, account: Live, now: number): Call[] {
  return [...indexBy(draftsOf(apply, account), ({ resource }) => [resource]).values()].flatMap((drafts) =>
    drafts.map((draft, index) => {
      const { at, failure, ...call } = draft;
      const { requestId } = failure ?? {};
      const id = requestId ?? `output-${digest(JSON.stringify([call, index]))}`;
      const time = now - (drafts.length - index) * second;
      return {
        ...call,
        id,
        requestId,
        time,
        caller: callerOf(draft, apply),
        error: errorOf(draft),
        fromOutput: true,
      } as Call;
    }),
  );
}
