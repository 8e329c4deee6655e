import { pick, uniq } from 'es-toolkit';
import { duplicatesOn } from '../causes/entries/requests.ts';
import type { Verdict } from '../engine/judge.ts';
import { type Evidence, isParent } from '../evidence/evidence.ts';
import { ownersOf } from '../evidence/ownership.ts';
import { inOrder, keysOf } from '../families/index.ts';
import { byTerraform, type Call, succeeded } from '../model/call.ts';
import { isBeingApplied } from '../model/declaration.ts';
import type { Finding } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import { day } from '../model/time.ts';
import type { TrackedFinding } from '../store/findings.ts';
import { historyDays } from '../store/history.ts';
import type { Judged } from '../store/judged.ts';
import { longestWait } from './due.ts';
import type { StateIndex } from './state-index.ts';

const duplicatesIn = ({ subjects }: Evidence) => subjects.filter(isParent).flatMap(duplicatesOn);

/**
 * An import makes no call, and afterwards the old duplicate looks like one that ran into another resource. Only having
 * seen the same state without that resource tells the two apart.
 */
export function imported(evidence: Evidence, { unowned = {} }: Judged, index: StateIndex): string[] {
  return duplicatesIn(evidence).flatMap(({ parent, call, inTheWay, owners }) => {
    const { at = -1, unread } = unowned[call.id] ?? {};
    const wasRead = (name: string): boolean => (index.firstReadAt(name) ?? 0) <= at && !unread?.includes(name);
    const isOwned = inTheWay.every((entry) => ownersOf(parent, [entry]).length > 0);
    return isOwned && owners.every(({ state }) => wasRead(state.name)) ? call.id : [];
  });
}

/** What Terraform has only just made may not have reached its state yet. */
export function unownedIn(evidence: Evidence, index: StateIndex, now: number): Judged['unowned'] {
  const unowned = duplicatesIn(evidence).filter(
    ({ parent, call, owners, makers }) =>
      owners.length === 0 &&
      !isBeingApplied(parent.id, evidence.states, now) &&
      !makers.some((maker) => byTerraform(maker) && call.time - maker.time < longestWait),
  );
  const unread = uniq([...index.lost, ...evidence.states.unreadable.map(({ name }) => name)]);
  return Object.fromEntries(unowned.map(({ call }) => [call.id, { at: now, unread }]));
}

/** Release 0.1.0 never opened a finding on a call that it had judged, which amounts to this. */
export function overcomeInFormat1(calls: Call[], { done }: Judged, open: TrackedFinding[]): string[] {
  const [judged, shown] = [new Set(done), new Set(open.flatMap(({ finding }) => finding.events.map(({ id }) => id)))];
  return calls.flatMap(({ id, error }) => (error && judged.has(id) && !shown.has(id) ? id : []));
}

/**
 * When the calls behind a finding are let go: never, while the account shows what they did or ran into, unless it would
 * show the same after the mend.
 */
export function lapseOf({ id, rules }: Finding, { grounds, endingUnseen, evidence }: Verdict): number {
  const calls = grounds.get(id) ?? [];
  const isLive = rules.some(({ group, key }) => evidence.group(group).live?.rules.some((rule) => rule.key === key));
  const isShown = (isLive || calls.some(succeeded)) && !endingUnseen.has(id);
  if (isShown || calls.length === 0) return Number.POSITIVE_INFINITY;
  return calls.reduce((latest, { time }) => Math.max(latest, time), 0) + historyDays * day;
}

/** A cause that counts repeats needs this many. */
const mostAlike = 4;

/** The calls behind these findings and all others on the same entries, without most of their repeats. */
export function callsBehind(findings: Finding[], calls: Call[], verdict: Verdict, now: number): Call[] {
  const lasting = findings.filter((finding) => now < lapseOf(finding, verdict));
  const grounds = lasting.flatMap(({ id }) => verdict.grounds.get(id) ?? []);
  const marksOf = (call: Call): string[] => [call.id, ...keysOf(call).map((key) => `${call.resource} ${key}`)];
  const marks = new Set([
    ...grounds.flatMap(marksOf),
    ...lasting.flatMap(({ rules }) => rules.map(({ group, key }) => `${group} ${key}`)),
  ]);
  const related = calls.filter((call) => marksOf(call).some((mark) => marks.has(mark)));
  const alike = indexBy(related, (call) => [
    [call.resource, call.action, call.error?.code, call.caller.principal, ...keysOf(call)].join(),
  ]);
  return inOrder([...alike.values()].flatMap((same) => same.slice(-mostAlike)));
}

/** Drops what is remembered of calls that have left the history. */
export function aboutCalls(judged: Judged, calls: Call[]): Judged {
  const ids = new Set(calls.map(({ id }) => id));
  const { unowned = {}, overcome = [] } = judged;
  return { ...judged, unowned: pick(unowned, [...ids]), overcome: uniq(overcome).filter((id) => ids.has(id)) };
}
