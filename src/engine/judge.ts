import { partition, uniq } from 'es-toolkit';
import type { Cause, Problem } from '../causes/cause.ts';
import { causes } from '../causes/index.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { callsTo, currentEntries, requestedBy } from '../evidence/history.ts';
import type { Family } from '../families/family.ts';
import { isAdd, topicsByAction } from '../families/index.ts';
import type { Offer } from '../fix/offer.ts';
import type { Call } from '../model/call.ts';
import { type Entry, outsideSlotsOf } from '../model/entry.ts';
import { bySeverity, type Finding } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import type { Needs } from '../model/live.ts';
import type { Plan } from '../model/plan.ts';
import { toFindings } from './to-finding.ts';

export type Mode = 'calls' | 'plan' | 'audit';

export interface Verdict {
  /** Worst first. */
  findings: Finding[];
  /** By the finding's id: for each of its problems, the fixes that hold. */
  offers: Map<string, Offer[][]>;
  /** By the finding's id: the calls that it rests on. */
  grounds: Map<string, Call[]>;
  /** The ids of the findings whose mend would not show. */
  endingUnseen: Set<string>;
  /** What was read from the account to judge calls. */
  needs?: Needs;
  /** What may still clear by itself. Look again at `settlesAt`. */
  pending: { finding: Finding; settlesAt: number }[];
  /** Resources whose earlier calls would tell more. */
  wantsHistoryOf: string[];
  evidence: Evidence;
}

function ask(cause: Cause, mode: Mode, evidence: Evidence): Problem[] {
  const { plan } = evidence;
  if (plan)
    return (
      cause.inPlan?.(evidence as Evidence & { plan: Plan }).map((problem) => withPlannedOutage(problem, evidence)) ?? []
    );
  return (mode === 'calls' ? cause.inCalls : cause.inAudit)?.(evidence) ?? [];
}

function marksOf({ on, calls = [], entries = [], explains = [] }: Problem): string[] {
  return [on.id, ...explains, ...calls.map(({ id }) => id), ...entries.map(({ key }) => key)];
}

/** What is left of a problem, given the marks of the nearer ones. */
function unexplained(problem: Problem, explained: Set<string>): Problem[] {
  const { on, calls = [], entries = [], narrowedTo } = problem;
  if (calls.length > 0) return calls.every(({ id }) => explained.has(id)) ? [] : [problem];
  if (entries.length === 0) return explained.has(on.id) ? [] : [problem];
  const rest = entries.filter(({ key }) => !explained.has(key));
  if (rest.length === entries.length) return [problem];
  return narrowedTo?.(rest) ?? (rest.length > 0 ? [problem] : []);
}

/** Asks every cause, keeps the root causes, and holds back what is unsettled at `now`. */
export function judge(evidence: Evidence, mode: Mode, now: number): Verdict {
  const answers = causes
    .map((cause) => ({ ...cause, problems: ask(cause, mode, evidence) }))
    .filter(({ problems }) => problems.length > 0);
  const roots = answers.flatMap(({ name, givesWayTo = [], problems }) => {
    const explained = new Set(
      answers
        .filter((other) => other.problems !== problems && !other.isConsequence)
        .filter((other) => givesWayTo === 'any' || givesWayTo.includes(other.role ?? other.name))
        .flatMap((other) => other.problems.flatMap(marksOf)),
    );
    return problems
      .flatMap((problem) => (problem.cleared ? [] : unexplained(problem, explained)))
      .map((problem) => ({ name, problem }));
  });
  const [unsettled, settled] = partition(roots, ({ problem }) => (problem.settlesAt ?? now) > now);
  const found = [...indexBy(settled, ({ name }) => [name])].flatMap(([name, same]) =>
    toFindings(
      name,
      same.map(({ problem }) => problem),
      evidence,
    ),
  );
  return {
    findings: found.map(({ finding }) => finding).sort(worstFirst),
    offers: new Map(found.map(({ finding, offers }) => [finding.id, offers])),
    grounds: new Map(found.map(({ finding, grounds }) => [finding.id, grounds])),
    endingUnseen: new Set(found.flatMap(({ finding, endsUnseen }) => (endsUnseen ? finding.id : []))),
    pending: unsettled.flatMap(({ name, problem }) =>
      toFindings(name, [problem], evidence).map(({ finding }) => ({ finding, settlesAt: problem.settlesAt ?? now })),
    ),
    wantsHistoryOf: uniq([
      ...settled.flatMap(({ problem }) => problem.wantsHistoryOf ?? []),
      ...found.flatMap(({ finding, offers }) =>
        evidence.plan && offers.flat().some((one) => one.wantsHistory) ? finding.resource.id : [],
      ),
    ]),
    evidence,
  };
}

export function worstFirst(a: Finding, b: Finding): number {
  return bySeverity(a, b) || (a.resource.id + a.cause < b.resource.id + b.cause ? -1 : 1);
}

/** Whatever makes a planned add fail, the entries that its resource removed and still wants stay cut. */
function withPlannedOutage(problem: Problem, evidence: Evidence): Problem {
  const failed = problem.calls?.find((call) => call.planned && call.error && isAdd(call.action));
  if (!failed) return problem;
  const parent = evidence.parent(topicsByAction[failed.action] as Family, failed.resource);
  const { family } = parent;
  const removals = callsTo(parent, 'remove').filter(({ address }) => address === failed.address);
  const requested = requestedBy(parent, failed);
  const isWanted = (entry: Entry, removal: Call): boolean =>
    requested.some((wanted) => (family.slots ? family.isEditOf?.(entry, wanted, removal) : wanted.key === entry.key));
  const removed = removals.flatMap((call) => family.effectOf(call).filter((entry) => isWanted(entry, call)));
  const cut = outsideSlotsOf(removed, currentEntries(parent));
  if (cut.length === 0) return problem;
  return {
    ...problem,
    severity: 'critical',
    summary: `${problem.summary} The failed apply will cut traffic.`,
    background: [...(problem.background ?? []), ...removals],
    facts: [
      ...(problem.facts ?? []),
      { when: 'plan', text: `${family.words.remove}d first, and left cut: ${family.describe(cut)}` },
    ],
  };
}
