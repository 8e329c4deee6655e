import { isNormalError, keysOf } from '../families/index.ts';
import { isDuplicate } from '../families/rule/calls.ts';
import { byTerraform, type Call, succeeded } from '../model/call.ts';
import { sharedEntries } from '../model/entry.ts';
import { breath } from './applies.ts';
import type { Subject } from './evidence.ts';

/** Equal for two calls that ask for the same thing. */
function requestOf(call: Call): string {
  return [call.action, ...new Set(keysOf(call).sort())].join();
}

/** An edited request has passed since, however soon. A duplicate may belong to another resource of the same apply. */
function passedEdited(failed: Call, calls: Call[]): boolean {
  if (failed.action !== 'authorize' || isDuplicate(failed)) return false;
  return calls.some(
    (call) =>
      call.time > failed.time + breath &&
      call.action === 'authorize' &&
      succeeded(call) &&
      call.caller.principal === failed.caller.principal &&
      sharedEntries(call.rules, failed.rules).length > 0,
  );
}

/**
 * A failure is overcome when the same request passes later, or when its caller's last apply no longer runs into it:
 * Terraform repeats a failed call on every apply until the cause is gone.
 */
export function standingFailures({ calls, applyOf, deleted, missing }: Omit<Subject, 'failures'>): Call[] {
  const failed = calls.filter((call) => call.error && byTerraform(call) && !isNormalError(call));
  if (failed.length === 0) return failed;
  const passedAt = new Map(calls.filter(succeeded).map((call) => [requestOf(call), call.time]));
  const lastCalls = new Map(calls.filter(byTerraform).map((call) => [call.caller.principal, call]));
  const attempt = (call: Call): string => `${call.caller.principal} ${call.error?.code} ${requestOf(call)}`;
  const lastAttempts = new Set([...lastCalls.values()].flatMap(applyOf).map(attempt));
  return failed.filter((call) => {
    if (call.planned) return true;
    if (call.action.startsWith('delete-') && missing) return false;
    if (deleted && !call.error?.code.endsWith('ID.NotFound') && call.error?.code !== 'InvalidGroup.NotFound')
      return false;
    const stands = lastAttempts.has(attempt(call)) && (passedAt.get(requestOf(call)) ?? 0) <= call.time;
    return stands && !passedEdited(call, applyOf(call));
  });
}
