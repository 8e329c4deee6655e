import { mapValues, omit, pickBy, uniqBy } from 'es-toolkit';
import { distinctEntries } from '../model/entry.ts';
import { beyond, type Ending, type Extent, entriesOf, extentOf, type Finding, isAtLeast } from '../model/finding.ts';
import { describeRules } from '../model/rule.ts';
import { type Sighting, type Told, type TrackedFinding, updateFinding } from '../store/findings.ts';
import { owedTo } from './owed.ts';
import type { Runtime } from './runtime.ts';

/** What sees a finding: a history by its name, or the audit. */
export type Witness = { history: string } | 'audit';

export type Update = (tracked: TrackedFinding | undefined) => TrackedFinding | undefined;

export type Seen = Sighting & { finding: Finding };

export function seenBy(witness: Witness, tracked: TrackedFinding | undefined): Seen | undefined {
  const sighting = witness === 'audit' ? tracked?.audit : tracked?.histories[witness.history];
  return tracked && sighting && { finding: tracked.finding, ...sighting };
}

export const extentOfAll = (finding: Finding): Extent => extentOf(entriesOf(finding));

/** What calls show says more than an audit can, so the first leads, and another adds only what it alone has. */
function merged(first: Finding, other: Finding): Finding {
  if (beyond(extentOfAll(other), extentOfAll(first)).length === 0) return first;
  const [lead, rest] = isAtLeast(first.severity, other.severity) ? [first, other] : [other, first];
  const both = <T>(pick: (finding: Finding) => T[]): T[] =>
    uniqBy([lead, rest].flatMap(pick), (item) => JSON.stringify(item));
  return {
    ...lead,
    conceals: lead.conceals || rest.conceals,
    summary: `${lead.summary} ${rest.summary}`,
    addresses: both(({ addresses }) => addresses),
    owners: both(({ owners }) => owners),
    evidence: both(({ evidence }) => evidence),
    fix: [...lead.fix, ...rest.fix],
    doubts: both(({ doubts }) => doubts),
    rules: distinctEntries([...lead.rules, ...rest.rules]),
    entries: both(entriesOf),
    events: first.events,
    remedies: first.remedies,
  };
}

function withSighting(tracked: TrackedFinding, witness: Witness, seen: Seen | undefined): TrackedFinding {
  const others = mapValues(tracked.histories, (_, history) => seenBy({ history }, tracked));
  const histories = pickBy(witness === 'audit' ? others : { ...others, [witness.history]: seen }, Boolean) as Record<
    string,
    Seen
  >;
  const audit = witness === 'audit' ? seen : seenBy('audit', tracked);
  const findings = [...Object.values(histories), audit].flatMap((one) => one?.finding ?? []);
  const stored = (one: Seen): Sighting => (findings.length > 1 ? one : omit(one, ['finding']));
  const finding = findings.length > 0 ? findings.reduce(merged) : tracked.finding;
  return { ...tracked, finding, histories: mapValues(histories, stored), audit: audit && stored(audit) };
}

/** Release 0.1.0 stored no entries. A channel had been told of the finding as it stood, with its rules. */
function toldInFormat1(before: Finding, now: Finding): Extent {
  const had = new Set(before.rules.map(({ key }) => key));
  const added = new Set(now.rules.flatMap((rule) => (had.has(rule.key) ? [] : describeRules([rule]))));
  const known = entriesOf(now).filter(({ entry }) => !added.has(entry));
  return mapValues(extentOf(known), (severity) => (isAtLeast(before.severity, severity) ? severity : before.severity));
}

/** A problem that comes back starts afresh, and is announced again even where its end has not been. */
function reopened(finding: Finding, told: TrackedFinding['told'] = {}): TrackedFinding {
  const unfinished = pickBy(told, ({ resolved }) => !resolved) as typeof told;
  const owed = mapValues(unfinished, (one): Told => ({ ...one, count: 0 }));
  return { finding, openedAt: Date.now(), count: 1, histories: {}, told: owed };
}

const lastEventTime = ({ events }: Finding): string => events.at(-1)?.time ?? '';

/** Seeing the same again changes nothing, so a look may be repeated. */
export function sighted(witness: Witness, seen: Seen): Update {
  return (tracked) => {
    const open = tracked && !tracked.resolved ? tracked : reopened(seen.finding, tracked?.told);
    const next = withSighting(open, witness, seen);
    const count = open.count + Number(lastEventTime(seen.finding) > lastEventTime(open.finding));
    const told = mapValues(open.told, (one) => ({
      ...one,
      extent: one.extent ?? toldInFormat1(open.finding, next.finding),
    }));
    return { ...next, count, told };
  };
}

/** Neither a history nor an audit resolves what the other still sees. */
export function lostFromSight({ channels, config }: Runtime, witness: Witness, ending: Ending): Update {
  return (tracked) => {
    if (!tracked || !seenBy(witness, tracked)) return undefined;
    const rest = withSighting(tracked, witness, undefined);
    if (rest.audit || Object.keys(rest.histories).length > 0) return rest;
    // Only now is it known which channels missed it. One that is added later has missed nothing.
    const missed = channels.filter(
      (channel) => owedTo(channel, [tracked], config, Date.now())[0]?.notice.kind === 'opened',
    );
    const untold = Object.fromEntries(missed.map(({ name }) => [name, { count: 0, resolved: false }]));
    return { ...rest, resolved: { at: Date.now(), ...ending }, told: { ...tracked.told, ...untold } };
  };
}

const isOpen = (tracked?: TrackedFinding): boolean => tracked !== undefined && !tracked.resolved;

/** Makes a change, writing only if it is one, and logs a finding that opens or is resolved by it. */
export async function track(runtime: Runtime, id: string, change: Update, isKnown: boolean): Promise<TrackedFinding[]> {
  let wasOpen = false;
  const ifChanged: Update = (before) => {
    wasOpen = isOpen(before);
    const after = change(before);
    return JSON.stringify(after) === JSON.stringify(before) ? undefined : after;
  };
  const tracked = (await updateFinding(runtime.store, id, ifChanged, isKnown ? undefined : null))?.value;
  if (!tracked) return [];
  if (wasOpen !== isOpen(tracked)) {
    const { cause, severity, resource } = tracked.finding;
    const fields = { finding: id, cause, severity, resource: resource.id, reason: tracked.resolved?.reason };
    runtime.log.info(wasOpen ? 'Finding resolved' : 'Finding opened', fields);
    runtime.count(wasOpen ? 'FindingsResolved' : 'FindingsOpened');
  }
  return [tracked];
}
