import { isNormalError, keysOf, readerOf, topicsByAction } from '../families/index.ts';
import { isDuplicate } from '../families/rule/calls.ts';
import { type Action, byTerraform, type Call, succeeded } from '../model/call.ts';
import { sharedEntries } from '../model/entry.ts';
import { minute, second } from '../model/time.ts';
import { vpnWaits } from '../model/tunnel.ts';
import type { Subject } from './evidence.ts';

const longestPause = ({ action }: Call): number =>
  topicsByAction[action].kind === 'vpn' ? vpnWaits.betweenCalls : 5 * minute;

/** Calls that one apply has ready together follow each other at least this closely. */
export const breath = 2 * second;

/** What a call does, and what an apply that makes it cannot have done some time before. */
function marksOf(call: Call): { does: string[]; excludes: string[] } {
  const keys = keysOf(call);
  const marks = (action: Action): string[] => keys.map((key) => `${action} ${key}`);
  return {
    does: keys.length > 0 ? marks(call.action) : [call.action],
    excludes: readerOf(call.action).neverAfter?.flatMap((action) => [action, ...marks(action)]) ?? [],
  };
}

/**
 * Nothing in CloudTrail names a run. So a run is one session's calls, until a long pause or a call that the same apply
 * cannot have made.
 */
export function splitIntoApplies(calls: Call[]): Map<Call, Call[]> {
  const latestBySession = new Map<string, { calls: Call[]; doneAt: Map<string, number> }>();
  const applies = new Map<Call, Call[]>();
  for (const call of calls) {
    // A person's session also serves the AWS CLI, and tfmedic.
    const session = `${call.caller.kind} ${call.caller.session}`;
    const latest = latestBySession.get(session);
    const { does, excludes } = marksOf(call);
    const goesOn =
      latest &&
      call.time - (latest.calls.at(-1)?.time ?? 0) <= longestPause(call) &&
      !(
        byTerraform(call) &&
        !call.planned &&
        excludes.some((mark) => call.time - (latest.doneAt.get(mark) ?? call.time) > breath)
      );
    const apply = goesOn ? latest : { calls: [] as Call[], doneAt: new Map() };
    apply.calls.push(call);
    for (const mark of succeeded(call) ? does : []) apply.doneAt.set(mark, call.time);
    latestBySession.set(session, apply);
    applies.set(call, apply.calls);
  }
  return applies;
}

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
export function standingFailures({ calls, applyOf, deleted, missing }: Omit<Subject, 'failures' | 'retired'>): Call[] {
  const failed = calls.filter((call) => call.error && byTerraform(call) && !isNormalError(call) && !call.isOvercome);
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

/** Whether a call belongs to the last apply that its caller made on the resource. */
export function isFromLastApply({ calls, applyOf }: Subject, call: Call): boolean {
  const last = calls.findLast(({ caller }) => caller.principal === call.caller.principal);
  return last !== undefined && applyOf(last) === applyOf(call);
}
