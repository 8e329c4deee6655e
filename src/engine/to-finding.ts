import { createHash } from 'node:crypto';
import { uniq, uniqBy } from 'es-toolkit';
import type { Problem } from '../causes/cause.ts';
import { causesInPlans } from '../causes/index.ts';
import { type Evidence, isParent, type Subject } from '../evidence/evidence.ts';
import { givenSource, ownersAt } from '../evidence/ownership.ts';
import { describeCall, inOrder } from '../families/index.ts';
import { type Offer, offer } from '../fix/offer.ts';
import { renderFixes } from '../fix/render.ts';
import { type Call, describeCaller, isResourceId } from '../model/call.ts';
import { concealed, concealerOf, concealSteps } from '../model/conceal.ts';
import { declarationsOf, referenceTo } from '../model/declaration.ts';
import { distinctEntries } from '../model/entry.ts';
import { bySeverity, confidences, type Fact, type Finding, type Resource } from '../model/finding.ts';
import { indexBy } from '../model/index-by.ts';
import type { Rule, Tags } from '../model/rule.ts';
import { day, isoTime } from '../model/time.ts';

const mostCallsShown = 12;

/** An id is unique by itself. A name or an address is unique only in its account and region. */
function findingId(cause: string, { on, identity }: Problem, { account, region }: Evidence): string {
  const unique = identity ?? (isResourceId(on.id) ? on.id : `${account} ${region} ${on.id}`);
  return createHash('sha256').update(`${cause} ${unique}`).digest('hex').slice(0, 12);
}

function resourceOf(on: Subject | Resource): Resource {
  if (!('calls' in on)) return on;
  const { name, tags } = (on.live ?? {}) as { name?: string; tags?: Tags };
  return {
    id: on.id,
    kind: on.topic.kind,
    name: name ?? tags?.Name ?? declarationsOf(on.declared, 'group')[0]?.name,
    tags,
  };
}

/** Retries of one call within an apply make one line. */
function callFacts(calls: Call[]): Fact[] {
  const facts: (Fact & { times: number })[] = [];
  for (const call of calls) {
    const source = call.planned ? 'plan' : call.fromOutput && 'output';
    const who = source ? call.address : describeCaller(call.caller);
    const text = describeCall(call);
    const last = facts.at(-1);
    if (last && call.error && last.who === who && last.text === text) last.times++;
    else facts.push({ when: source || isoTime(call.time), who, text, times: 1 });
  }
  return facts
    .slice(-mostCallsShown)
    .map(({ times, ...fact }) => (times > 1 ? { ...fact, text: `${fact.text} (${times} times)` } : fact));
}

/** What limits every finding on a resource, whatever its cause. */
function gapsInEvidence({ on, calls = [] }: Problem, { states, plan, judgedAt = 0 }: Evidence): string[] {
  const missing = 'calls' in on && on.missing && !on.deleted && !plan;
  const [unread, ...others] = states.unreadable;
  const failure = 'failures' in on && calls.some(({ error }) => error) ? on.failures.at(-1) : undefined;
  // Only the source gives a recorded call its address, or Terraform's own error of today.
  const isOld = failure && !failure.address && judgedAt - failure.time > day;
  return [
    unread &&
      `State ${unread.name} is unreadable (${unread.reason})${others.length > 0 ? `, as are ${others.length} more` : ''}; it may hold another owner.`,
    missing && `${on.id} was not found in the account: it may have been deleted since.`,
    calls.some(({ isPartial }) => isPartial) &&
      "Terraform's output shows only a part of what the resource asks for, and the source does not settle it. --plan would.",
    isOld &&
      `The last failure was at ${isoTime(failure.time)}. The configuration may have changed since, which --terraform-dir would show.`,
  ].filter((gap) => typeof gap === 'string');
}

/** A call's address is in the source that was given. An owner's is only where that source is its state's own. */
function placesOf(problems: Problem[], addresses: string[], evidence: Evidence): Finding['places'] {
  const given = givenSource(evidence);
  const owned = problems.flatMap(({ owners = [] }) => owners.filter(({ state }) => state.source));
  const own = new Set([...owned, ...problems.flatMap(({ calls = [] }) => calls)].map(({ address }) => address));
  const places = addresses.flatMap((address) => {
    const place = own.has(address) && given?.placeOf(address);
    return place ? { address, ...place } : [];
  });
  return given && places;
}

function concealing(finding: Finding, problems: Problem[]): Finding {
  const conceal = concealerOf([
    ...uniq(problems.map(({ on }) => on)).flatMap((on) => ('calls' in on ? ownersAt(on) : [])),
    ...problems.flatMap(({ owners = [], calls = [] }) => [...owners, ...calls]),
  ]);
  if (!conceal) return finding;
  const { resource, summary, why, evidence, fix, doubts, rules, entries } = finding;
  const hidden = {
    resource: { ...resource, name: resource.name && conceal(resource.name) },
    summary: conceal(summary),
    why: conceal(why),
    evidence: evidence.map((fact) => ({ ...fact, text: conceal(fact.text) })),
    fix: concealSteps(fix, conceal),
    doubts: doubts.map(conceal),
    entries: entries?.map((one) => ({ ...one, entry: conceal(one.entry) })),
    rules: rules.filter((rule) => conceal(JSON.stringify(rule)) === JSON.stringify(rule)),
  };
  if (hidden.fix.some(({ code }) => code?.text.includes(concealed)))
    hidden.fix.push({ text: `Terraform marks values here as sensitive. Put them in place of ${concealed}.` });
  return { ...finding, ...hidden, conceals: true };
}

const byWeight = (a: Problem, b: Problem): number =>
  bySeverity(a, b) || confidences.indexOf(a.confidence) - confidences.indexOf(b.confidence);

function merge(cause: string, lead: Problem, problems: Problem[], offers: Offer[][], evidence: Evidence): Finding {
  const all = <T>(pick: (problem: Problem) => T | T[] | undefined): T[] =>
    uniqBy(problems.flatMap((problem) => pick(problem) ?? []) as T[], (item) => JSON.stringify(item));
  const calls = inOrder(problems.flatMap((problem) => problem.calls ?? []));
  const background = problems.flatMap((problem) => problem.background ?? []);
  const { plan } = evidence;
  const owners = all(({ owners = [], calls = [] }) => [
    ...calls.flatMap(({ address }) => (plan && address ? { address, state: plan.state.name } : [])),
    ...owners.map(referenceTo),
  ]);
  const otherSummaries = all((problem) => problem.summary).length - 1;
  const gaps = gapsInEvidence(lead, evidence);
  const addresses = uniq([...owners.map(({ address }) => address), ...calls.flatMap(({ address }) => address ?? [])]);
  const id = findingId(cause, lead, evidence);
  const mayRepair = !plan && lead.severity === 'critical' && problems.some(({ remedy }) => remedy);
  const repairing = {
    text: 'Until then, this prints the calls that bring the traffic back, and makes them with --yes:',
    code: { language: 'shell' as const, text: `tfmedic repair ${id}` },
  };
  return {
    id,
    cause,
    severity: lead.severity,
    confidence: gaps.length > 0 && lead.confidence === 'certain' ? 'likely' : lead.confidence,
    resource: resourceOf(lead.on),
    account: evidence.account,
    region: evidence.region,
    addresses,
    owners,
    isTest: (calls.length > 0 && calls.every(({ caller }) => caller.isTest)) || undefined,
    places: placesOf(problems, addresses, evidence),
    summary: otherSummaries > 0 ? `${lead.summary} (And ${otherSummaries} more on this resource.)` : lead.summary,
    why: all((problem) => problem.why)
      .slice(0, 3)
      .join(' '),
    evidence: [...callFacts(inOrder([...background, ...calls])), ...all((problem) => problem.facts)],
    fix: [...renderFixes(offers), ...(mayRepair ? [repairing] : [])],
    entries: all(({ on, entries = [], severity }) =>
      'calls' in on && isParent(on) && entries.length > 0
        ? entries.map((entry) => ({ entry: on.family.describe([entry]), severity }))
        : { entry: '', severity },
    ),
    doubts: [...all((problem) => problem.doubts), ...gaps],
    rules: distinctEntries(problems.flatMap(({ entries = [] }) => entries)).filter(
      (entry): entry is Rule => 'peer' in entry,
    ),
    events: calls
      .filter((call) => !call.planned && !call.fromOutput)
      .map(({ id, requestId, time, action, caller, error }) => ({
        id,
        requestId,
        time: isoTime(time),
        action,
        who: caller.name,
        error: error?.code,
      })),
    // Each retry of a call has the same remedy, and the latest is the one to answer.
    remedies: uniqBy(
      problems.flatMap(({ remedy }) => remedy ?? []),
      ({ call, ...remedy }) => JSON.stringify(remedy),
    ),
  };
}

/** A fix or a repair for a part of a request would take the rest for unwanted. */
const withoutGuesses = (problem: Problem): Problem =>
  problem.calls?.some(({ isPartial }) => isPartial) ? { ...problem, fixes: [], remedy: undefined } : problem;

/** A finding, with the alternatives for each of its problems as data. */
export interface Found {
  finding: Finding;
  offers: Offer[][];
  /** The calls that it explains, and those that are its evidence. */
  grounds: Call[];
  /** That holds for each of its problems. */
  endsUnseen: boolean;
}

/** One finding per resource, led by its worst problem, and of equals by the latest. */
export function toFindings(cause: string, problems: Problem[], evidence: Evidence): Found[] {
  return [...indexBy(problems, (problem) => [problem.identity ?? problem.on.id]).values()].flatMap((same) => {
    const sorted = same.toReversed().sort(byWeight).map(withoutGuesses);
    // Each retry of a call has the same fixes, which are played once.
    const offers = uniqBy(sorted, ({ fixes }) => JSON.stringify(fixes.map(({ title, steps }) => [title, steps]))).map(
      ({ fixes, on }) => offer(fixes, on, evidence, causesInPlans.has(cause)),
    );
    const grounds = sorted.flatMap(({ calls = [], background = [] }) => [...background, ...calls]);
    const endsUnseen = sorted.every((problem) => problem.endsUnseen);
    return sorted.slice(0, 1).map((lead) => ({
      finding: concealing(merge(cause, lead, sorted, offers, evidence), sorted),
      offers,
      grounds,
      endsUnseen,
    }));
  });
}
