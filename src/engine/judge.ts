import { partition } from 'es-toolkit';
import type { Cause, Problem } from '../causes/cause.ts';
import { causes as knownCauses } from '../causes/index.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { currentRules, effectOf } from '../evidence/history.ts';
import { callsOf } from '../model/call.ts';
import { type Finding, severities } from '../model/finding.ts';
import type { Plan } from '../model/plan.ts';
import { describeRules, rulesWithout, sharedRules } from '../model/rule.ts';
import { toFindings } from './to-finding.ts';

export type Mode = 'calls' | 'plan' | 'audit';

export interface Verdict {
  /** Worst first. */
  findings: Finding[];
  /** What may still clear by itself. Look again at `settlesAt`. */
  pending: { finding: Finding; settlesAt: number }[];
  /** Resources whose earlier calls would tell more. */
  wantsHistoryOf: string[];
  evidence: Evidence;
}

function ask(cause: Cause, mode: Mode, evidence: Evidence): Problem[] {
  const { plan } = evidence;
  if (mode === 'plan')
    return (
      (plan &&
        cause
          .inPlan?.(evidence as Evidence & { plan: Plan })
          ?.map((problem) => withPlannedOutage(problem, evidence))) ??
      []
    );
  return (mode === 'calls' ? cause.inCalls : cause.inAudit)?.(evidence) ?? [];
}

const callIds = ({ calls = [] }: Problem): string[] => calls.map((call) => call.id);
const ruleKeys = ({ rules = [] }: Problem): string[] => rules.map((rule) => rule.key);

function isExplained(problem: Problem, explained: Set<string>): boolean {
  const marks = [callIds(problem), ruleKeys(problem)].find((list) => list.length > 0) ?? [problem.on.id];
  return marks.every((mark) => explained.has(mark));
}

/** Asks every cause, keeps the root causes, and holds back what is unsettled at `now`. */
export function judge(evidence: Evidence, mode: Mode, now: number, causes: Cause[] = knownCauses): Verdict {
  const answers = causes.map((cause) => ({ cause, problems: ask(cause, mode, evidence) }));
  const verdict: Verdict = { findings: [], pending: [], wantsHistoryOf: [], evidence };
  for (const { cause, problems } of answers.filter(({ problems }) => problems.length > 0)) {
    const { name, givesWayTo = [] } = cause;
    const explained = new Set(
      answers
        .filter((other) => other.cause !== cause && !other.cause.isConsequence)
        .filter((other) => givesWayTo === 'any' || givesWayTo.includes(other.cause.name))
        .flatMap((other) => other.problems)
        .flatMap((problem) => [problem.on.id, ...callIds(problem), ...ruleKeys(problem)]),
    );
    const roots = problems.filter((problem) => !problem.cleared && !isExplained(problem, explained));
    const [unsettled, settled] = partition(roots, ({ settlesAt = Number.NEGATIVE_INFINITY }) => settlesAt > now);
    verdict.findings.push(...toFindings(name, settled, evidence));
    for (const problem of unsettled) {
      const { settlesAt = now } = problem;
      verdict.pending.push(...toFindings(name, [problem], evidence).map((finding) => ({ finding, settlesAt })));
    }
    verdict.wantsHistoryOf = [
      ...new Set([...verdict.wantsHistoryOf, ...settled.flatMap((problem) => problem.wantsHistoryOf ?? [])]),
    ];
  }
  verdict.findings.sort(worstFirst);
  return verdict;
}

export function worstFirst(a: Finding, b: Finding): number {
  return (
    severities.indexOf(a.severity) - severities.indexOf(b.severity) ||
    (a.resource.id + a.cause < b.resource.id + b.cause ? -1 : 1)
  );
}

/** Whatever makes a planned authorize fail, the rules that its resource revoked and still wants stay cut. */
export function withPlannedOutage(problem: Problem, evidence: Evidence): Problem {
  const failed = callsOf(problem.calls ?? [], 'authorize').find((call) => call.planned && call.error);
  if (!failed) return problem;
  const group = evidence.group(failed.resource);
  const revokes = callsOf(group.calls, 'revoke').filter(({ address }) => address === failed.address);
  const cut = rulesWithout(sharedRules(revokes.flatMap(effectOf), failed.rules), currentRules(group));
  if (cut.length === 0) return problem;
  return {
    ...problem,
    severity: 'critical',
    summary: `${problem.summary} The failed apply will cut traffic.`,
    background: [...(problem.background ?? []), ...revokes],
    facts: [...(problem.facts ?? []), { when: 'plan', text: `revoked first, and left cut: ${describeRules(cut)}` }],
  };
}
