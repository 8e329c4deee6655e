import { partition, uniq } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { callsTo, currentEntries, lastCallOn, lastingRemovals } from '../../evidence/history.ts';
import { claimedEntries, holdersOf, liveBeforePlan, ownersOf, plannedOn } from '../../evidence/ownership.ts';
import { valuesIn } from '../../families/declaring.ts';
import { byTerraform, isResourceId, succeeded } from '../../model/call.ts';
import type { Holder } from '../../model/declaration.ts';
import { type Entry, entriesWithout, outsideSlotsOf } from '../../model/entry.ts';
import type { Severity } from '../../model/finding.ts';
import { ask, type Fix, fix, ignoreChanges, inTurn, type Part } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { minute } from '../../model/time.ts';
import { declares, noAccountDoubt, type Problem, type SharedCause } from '../cause.ts';
import { surroundingsOf } from '../surroundings.ts';

function wiped(parent: Parent, lost: Entry[], holder?: Holder<Entry>): Omit<Problem, 'summary' | 'fixes' | 'severity'> {
  const { words, slots } = parent.family;
  const owners = ownersOf(parent, lost);
  return {
    on: parent,
    confidence: 'certain',
    why: `On its first apply, ${slots?.adoption?.type} ${words.remove}s every ${words.entry} of the ${words.parent}, and then adds only those that it lists. The plan shows only a create.`,
    facts: owners.map((owner) => declares(parent, owner)),
    owners: [...(holder ? [holder] : []), ...owners],
    entries: lost,
  };
}

/** To empty a default parent that nothing uses is the usual way to harden a VPC. */
function severityOf({ family, live }: Parent, lost: Entry[]): Severity {
  const isUsed = !live || family.slots?.adoption?.isUsed(live);
  return isUsed ? 'critical' : lost.every(({ origin }) => origin) ? 'info' : 'high';
}

function blocksFor(parent: Parent, evidence: Evidence, entries: Entry[], holder?: Holder<Entry>): Part[] {
  const { argumentOf, slots } = parent.family;
  const { of, blanks } = valuesIn(surroundingsOf(evidence, parent, holder));
  const block = (entry: Entry): Part => ({
    op: 'add-block',
    address: holder?.address,
    name: argumentOf(entry),
    body: slots?.blockOf?.(entry, of) ?? {},
  });
  return [...entries.map(block), ...blanks];
}

/** An import takes the parent over as it is. Its lists must then have what is live, or leave it to its own resources. */
function importing(parent: Parent, evidence: Evidence, holder: Holder<Entry>, lost: Entry[]): Fix {
  const { argumentOf, words, slots, fixes } = parent.family;
  const { address, inline, entries } = holder;
  const id = parent.live && slots?.adoption?.importId(parent.live);
  const shared = uniq(claimedEntries(parent).map(argumentOf)).filter((one) => inline.includes(one));
  const listed = inline.filter((argument) => !shared.includes(argument));
  const unlisted = outsideSlotsOf(lost, entries).filter((entry) => listed.includes(argumentOf(entry)));
  const ownIn = (argument: string): Entry[] => entries.filter((entry) => argumentOf(entry) === argument);
  const at = surroundingsOf(evidence, parent, holder);
  const [plain, mixed] = partition(shared, (argument) => ownIn(argument).length === 0);
  return inTurn(
    fix(
      `Import the ${words.parent}, so that Terraform does not empty it first.`,
      { op: 'import', address, id: id ?? 'ID' },
      !id && { blank: 'For ID, put the id that the provider imports it by.' },
    ),
    unlisted.length > 0 &&
      fix(
        `List the ${words.entry}s that are still needed in ${address}.`,
        blocksFor(parent, evidence, unlisted, holder),
      ),
    plain.length > 0 &&
      fix(`Leave ${plain.join(' and ')} to the standalone ${words.entry}s.`, ignoreChanges(address, ...plain)),
    ...mixed.map((argument) => fixes.oneStyle(argument, holder, ownIn(argument), at)),
    fix('', { ...ask(address, [...listed.flatMap(ownIn), ...unlisted]), inline: listed }),
  );
}

function inPlan(parent: Parent, evidence: Evidence): Problem[] {
  const { describe, words, slots } = parent.family;
  return plannedOn(parent, 'holder').flatMap(({ action, after: holder }): Problem[] => {
    if (!holder || holder.type !== slots?.adoption?.type || !isResourceId(parent.id)) return [];
    if (action !== 'create' && action !== 'replace') return [];
    const isRead = liveBeforePlan(evidence, parent) !== undefined;
    const calls = callsTo(parent, 'remove').filter(({ address }) => address === holder.address);
    const removed = calls.flatMap(parent.family.effectOf);
    const lost = entriesWithout(removed, currentEntries(parent));
    if (isRead && removed.length === 0) return [];
    const what =
      lost.length > 0
        ? describe(lost, 3)
        : isRead
          ? `${describe(removed, 3)} for a moment`
          : `any ${words.entry} that it does not list`;
    const worst = severityOf(parent, lost);
    return [
      {
        ...wiped(parent, lost, holder),
        ...(!isRead && { confidence: 'likely', doubts: [noAccountDoubt] }),
        severity: lost.length > 0 ? worst : worst === 'critical' || !isRead ? 'medium' : 'info',
        summary: `This plan adopts the default ${words.parent}, which ${words.remove}s ${what}.`,
        calls,
        fixes: [importing(parent, evidence, holder, lost)],
      },
    ];
  });
}

/** An adoption leaves nothing older than itself, and takes what its stack did not make, or still declares. */
function inCalls(parent: Parent, evidence: Evidence): Problem[] {
  const { live, family, applyOf } = parent;
  const { describe, words, slots, argumentOf } = family;
  const [holder] = holdersOf(parent);
  const removals = lastingRemovals(parent).filter(({ call }) => byTerraform(call));
  const [first] = removals;
  const isDefault = holder
    ? holder.type === slots?.adoption?.type
    : live && evidence.states.readable.length === 0 && slots?.adoption?.isDefault(live);
  if (!first || !live || !isDefault) return [];
  const current = currentEntries(parent).filter(({ origin }) => origin !== 'fixed');
  return [...indexBy(removals, ({ call }) => [applyOf(call)])].flatMap(([apply, same]) => {
    const [start] = callsTo(parent, 'remove', apply).filter(succeeded);
    const isOlder = (entry: Entry): boolean => (lastCallOn(parent, 'add', entry)?.time ?? 0) < (start?.time ?? 0);
    if (!start || current.some(isOlder)) return [];
    function isTaken(entry: Entry): boolean {
      if (ownersOf(parent, [entry]).length > 0) return !holder?.inline.includes(argumentOf(entry));
      const maker = lastCallOn(parent, 'add', entry, start?.time);
      return maker ? !byTerraform(maker) : family.isStock?.(entry) === true;
    }
    const taken = same.filter(({ entries }) => outsideSlotsOf(entries, current).some(isTaken));
    const lost = taken.flatMap(({ call, entries }) =>
      entries.filter((entry) => lastCallOn(parent, 'remove', entry) === call),
    );
    // Stock entries are meant to give way to narrower ones.
    const isMissed = (entry: Entry): boolean =>
      !family.isStock?.(entry) || !current.some((one) => argumentOf(one) === argumentOf(entry));
    const missed = lost.filter(isMissed);
    if (missed.length === 0) return [];
    const [owner] = ownersOf(parent, missed);
    const known = missed.filter((entry) => 'value' in entry && entry.value && ownersOf(parent, [entry]).length === 0);
    return {
      ...wiped(parent, missed, holder),
      severity: severityOf(
        parent,
        missed.map((entry) => ({ ...entry, origin: family.isStock?.(entry) ? 'stock' : undefined })),
      ),
      confidence: 'likely',
      summary: `Terraform adopted the default ${words.parent} and ${words.remove}d ${describe(missed, 3)}.`,
      calls: taken.map(({ call }) => call),
      background: missed.flatMap((entry) => lastCallOn(parent, 'add', entry) ?? []),
      fixes: [
        owner
          ? fix(`Apply the configuration of ${owner.state.name} again, which puts back what it declares.`)
          : fix(
              `Declare the ${words.entry}s that are still needed, and apply.`,
              blocksFor(parent, evidence, known, holder),
            ),
      ],
      doubts: [
        'CloudTrail does not say which resource made the calls, and an inline list that leaves them out looks alike.',
      ],
      // What it lists follows within the same apply.
      settlesAt: start.time + minute,
    };
  });
}

export const defaultWiped: SharedCause = { role: 'wiped', inCalls, inPlan };
