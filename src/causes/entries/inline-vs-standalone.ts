import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { callsTo, currentEntries, lastCallOn, lastingRemovals } from '../../evidence/history.ts';
import {
  claimedEntries,
  holdersOf,
  isInState,
  isInstalled,
  liveBeforePlan,
  ownershipOf,
  ownersOf,
  plannedOn,
  predates,
  wishesOn,
} from '../../evidence/ownership.ts';
import { splitAddress } from '../../model/address.ts';
import { byTerraform } from '../../model/call.ts';
import { type Claim, declarationsOf, type Holder, type Owner } from '../../model/declaration.ts';
import { distinctEntries, type Entry, entriesWithout, sharedEntries } from '../../model/entry.ts';
import { ask, type Fix, fix } from '../../model/fix.ts';
import type { Change } from '../../model/plan.ts';
import { entriesWished, type Wish } from '../../model/source.ts';
import { minute } from '../../model/time.ts';
import { declares, noStateDoubt, type Problem, type SharedCause } from '../cause.ts';
import { surroundingsOf } from '../surroundings.ts';
import { flapsOn, isMutual, removedThoughDeclared } from './flaps.ts';

const inlineUnproved =
  'A state does not show what is inline. Give --terraform-dir for the stack that has the resource to be sure.';

const rivalOf = (parent: Parent): Owner | undefined =>
  declarationsOf(parent.declared, 'exclusive')[0] ?? holdersOf(parent)[0];

function oneStyle(evidence: Evidence, parent: Parent, argument: string, owners: Claim<Entry>[], rival?: Owner): Fix[] {
  const { fixes, argumentOf, words } = parent.family;
  const holder = holdersOf(parent).find((one) => one === rival);
  const listed = holder?.entries.filter((entry) => argumentOf(entry) === argument) ?? [];
  // A holder in a state may also list what a refresh saw, and what a failed update wanted.
  const live = evidence.plan ? (liveBeforePlan(evidence, parent) ?? []) : currentEntries(parent);
  const own = distinctEntries([...sharedEntries(live, listed), ...(evidence.plan ? listed : [])]);
  const at = surroundingsOf(evidence, parent, holder);
  const standaloneOnly = {
    ...fixes.oneStyle(argument, holder, entriesWithout(own, claimedEntries(parent)), at),
    state: holder?.state,
  };
  if (!holder || !isInstalled(evidence, holder.address)) return [standaloneOnly];
  const given = owners.flatMap(({ entries }) => entries);
  const inlineOnly = fix(
    `Use one style: give the ${words.entry} to ${splitAddress(holder.address).module} through its inputs, and delete ${owners.map(({ address }) => address).join(', ') || 'the standalone resource'}.`,
    owners.map(({ address }) => ({ op: 'delete' as const, address })),
    { ...ask(holder.address, [...own, ...entriesWithout(given, own)]), inline: [argument] },
    { blank: "The module's documentation names that input." },
  );
  return [standaloneOnly, inlineOnly];
}

/** `rival` is the holder with inline entries, or its exclusive list, where a state shows it. */
function conflict(
  evidence: Evidence,
  parent: Parent,
  entries: Entry[],
  rival: Owner | undefined = rivalOf(parent),
): Problem {
  const { family } = parent;
  const { words } = family;
  const owners = ownersOf(parent, entries);
  const [argument = ''] = entries.map(family.argumentOf);
  const victim = owners[0]?.address ?? `a standalone ${words.entry} resource`;
  const exclusive = rival?.type.endsWith('_exclusive') ? rival.address : undefined;
  const remover = exclusive ?? `the inline ${argument} of ${rival?.address ?? `the ${words.parent}`}`;
  const claim = exclusive
    ? `An exclusive list claims every ${words.entry} and ${words.remove}s what it does not list.`
    : words.inline(argument, rival);
  return {
    on: parent,
    severity: entriesWithout(entries, currentEntries(parent)).length > 0 ? 'critical' : 'high',
    confidence: 'certain',
    summary: `In turn, ${victim} adds ${family.describe(entries, 3)}, and it is ${words.remove}d by ${remover}.`,
    why: `${claim} The next apply puts the ${words.entry} back, and neither shows an error.`,
    facts: owners.map((owner) => declares(parent, owner, sharedEntries(owner.entries, entries))),
    owners: [...owners, ...(rival ? [rival] : [])],
    entries,
    fixes: exclusive
      ? [
          fix(`Add the ${words.entry}'s id to ${argument}_${words.entry}_ids of ${exclusive}.`),
          fix(`Delete that resource, which ${words.remove}s nothing.`),
        ]
      : oneStyle(evidence, parent, argument, owners, rival),
  };
}

/** Terraform keeps removing what Terraform keeps adding. */
function repeated(parent: Parent, evidence: Evidence): Problem[] {
  return flapsOn(parent).flatMap((flap) => {
    const { added, removed, entries, calls, cut } = flap;
    const declared = ownersOf(parent, entries).length > 0;
    const oneStack = added.caller.principal === removed.caller.principal;
    if (!byTerraform(added) || !byTerraform(removed)) return [];
    // One stack whose state lacks the entry has just added and removed it twice.
    if (!declared && ((oneStack && isInState(evidence, parent)) || isMutual(parent, flap))) return [];
    return {
      ...conflict(evidence, parent, entries),
      calls,
      remedy: declared && cut ? parent.family.remedyFor('inline-vs-standalone', removed, entries, []) : undefined,
      ...(!declared && { confidence: 'likely' as const, doubts: [noStateDoubt] }),
    };
  });
}

const isInlineFor = (parent: Parent, entries: Entry[]): boolean =>
  holdersOf(parent).some(({ inline }) => entries.some((entry) => inline.includes(parent.family.argumentOf(entry))));

function removedOnce(parent: Parent, evidence: Evidence): Problem[] {
  return removedThoughDeclared(parent)
    .filter(
      ({ call, byHolder }) =>
        byHolder && !flapsOn(parent).some((flap) => flap.removed === call && byTerraform(flap.added)),
    )
    .map(({ call, entries, makers, settlesAt }) => ({
      ...conflict(evidence, parent, entries),
      confidence: isInlineFor(parent, entries) ? 'certain' : 'likely',
      calls: [call],
      background: makers,
      settlesAt,
      doubts: isInlineFor(parent, entries) ? [] : [inlineUnproved],
      remedy: parent.family.remedyFor('inline-vs-standalone', call, entries, []),
    }));
}

/** Whether the calls show that the holder has made some entry of an argument itself, which is still there or is `lost`. */
function wasMadeInline(parent: Parent, lost: Entry): boolean {
  const { family, applyOf } = parent;
  const isFromHolder = (entry: Entry): boolean => {
    const maker = lastCallOn(parent, 'add', entry);
    // What the run that made the parent added, and its state has no resource for, was inline.
    const cameWithParent = maker && entry !== lost && applyOf(maker)[0]?.action.startsWith('create-');
    return maker !== undefined && byTerraform(maker) && Boolean(family.isSentInline?.(maker) || cameWithParent);
  };
  const unclaimed = currentEntries(parent).filter((entry) => ownersOf(parent, [entry]).length === 0);
  return [lost, ...unclaimed].some(
    (entry) => family.argumentOf(entry) === family.argumentOf(lost) && isFromHolder(entry),
  );
}

const wishesOf = (parent: Parent, holder: Owner): Wish[] | undefined =>
  wishesOn(parent, holder)?.filter(({ address }) => address === holder.address);

/** An inline update saves the holder without what it removes. One that still lists the entry still wants it. */
function destroyedThoughInline(parent: Parent): Problem[] {
  const { family } = parent;
  const [holder] = holdersOf(parent);
  if (!holder || !parent.live || lastingRemovals(parent).length === 0) return [];
  const wished = entriesWished(wishesOf(parent, holder));
  const lacking = new Set(entriesWithout(wished ?? holder.entries, currentEntries(parent)).map(({ key }) => key));
  const failing = new Set(callsTo(parent, 'add').flatMap((call) => (call.error ? [parent.applyOf(call)] : [])));
  return lastingRemovals(parent).flatMap(({ call, entries: removed }) => {
    if (!byTerraform(call) || predates(holder, call.time) || failing.has(parent.applyOf(call))) return [];
    const entries = removed.filter(
      (entry) =>
        lacking.has(entry.key) &&
        lastCallOn(parent, 'remove', entry) === call &&
        ownersOf(parent, [entry]).length === 0 &&
        (wished ? isInlineFor(parent, [entry]) : wasMadeInline(parent, entry)),
    );
    if (entries.length === 0) return [];
    return {
      on: parent,
      severity: family.traits.whenMissing,
      confidence: wished ? 'certain' : 'likely',
      summary: `Terraform ${family.words.remove}d ${family.describe(entries, 3)}, which ${holder.address} still lists inline.`,
      why: `A standalone resource declared the same ${family.words.entry}, and its destroy removed it for both. The ${family.words.parent} saw no change to make in that apply.`,
      calls: [call],
      owners: [holder],
      entries,
      fixes: [fix(`Apply the configuration of ${holder.state.name} again, which adds it back.`)],
      doubts: wished ? [] : [`${inlineUnproved} A state from before the apply looks alike.`],
      settlesAt: call.time + minute,
    };
  });
}

function unlisted(parent: Parent, evidence: Evidence): Problem[] {
  const { liveByKey } = ownershipOf(parent);
  return declarationsOf(parent.declared, 'exclusive').flatMap((exclusive) => {
    const isUnlisted = ({ key, id = liveByKey.get(key)?.id }: Entry): boolean =>
      id !== undefined && !exclusive.ruleIds.includes(id);
    const entries = claimedEntries(parent).filter(isUnlisted);
    return entries.length > 0 ? conflict(evidence, parent, entries, exclusive) : [];
  });
}

/** The standalone entries that an inline argument leaves out. `change` is the holder's, where a plan has it. */
function leftOut(
  evidence: Evidence,
  parent: Parent,
  holder: Holder<Entry>,
  argument: string,
  change?: Change<Holder<Entry>>,
): Problem[] {
  const { family } = parent;
  const beside = claimedEntries(parent).filter(
    (entry) => family.argumentOf(entry) === argument && !family.isExempt?.(entry),
  );
  const listing = holder.state.source?.listingOf(holder.address, argument);
  if (listing === 'ignored' || beside.length === 0) return [];
  // A holder in a state lists what a refresh saw too, so there only the source says what it leaves out.
  const listed =
    listing === 'inline' && !change ? wishesOf(parent, holder)?.flatMap(({ entries = [] }) => entries) : holder.entries;
  const entries = entriesWithout(beside, listed ?? []);
  const had = change?.before?.entries ?? (family.onDuplicate === 'succeeds' ? currentEntries(parent) : []);
  const removes = change !== undefined && sharedEntries(had, entries).length > 0;
  const isWritten = change !== undefined && change.action !== 'no-op';
  // Nothing shows ignore_changes, but a holder that already tolerates a standalone entry must have it.
  const tolerates = entries.length < beside.length && !removes && change && ['no-op', 'update'].includes(change.action);
  if (entries.length === 0 || (tolerates && !listing)) return [];
  const calls = callsTo(parent, 'remove').filter(
    (call) => call.address === holder.address && sharedEntries(family.effectOf(call), entries).length > 0,
  );
  const problem = { ...conflict(evidence, parent, entries, holder), calls };
  if (removes) return [{ ...problem, severity: 'critical' }];
  if (listing) return [{ ...problem, severity: 'high' }];
  const doubts = [`Only the source shows ignore_changes. If it has ${argument}, there is no conflict.`];
  return family.traits.isOftenIgnored
    ? [{ ...problem, severity: isWritten ? 'medium' : 'info', confidence: 'possible', doubts }]
    : [{ ...problem, severity: 'high', confidence: 'likely', doubts }];
}

function inPlan(parent: Parent, evidence: Evidence): Problem[] {
  const planned = plannedOn(parent, 'holder');
  const isAddedTo = plannedOn(parent, 'claim').some(({ action }) => action !== 'no-op');
  return holdersOf(parent).flatMap((holder) => {
    const change = planned.find(({ after }) => after === holder);
    return (change || isAddedTo ? holder.inline : []).flatMap((argument) =>
      leftOut(evidence, parent, holder, argument, change),
    );
  });
}

/**
 * An inline update leaves a holder that lists just what is live, and a standalone entry that is gone. That it is inline
 * shows in its type, or in the undeclared entries that it lists.
 */
function inAudit(parent: Parent, evidence: Evidence): Problem[] {
  const { unmet, undeclared } = ownershipOf(parent);
  const { argumentOf, traits } = parent.family;
  const [holder] = holdersOf(parent);
  if (!holder || (unmet.length === 0 && holder.inline.length === 0)) return [];
  const listed = traits.isOftenIgnored ? [] : sharedEntries(undeclared, holder.entries);
  const isUnsettled = (argument: string): boolean => !holder.state.source?.listingOf(holder.address, argument);
  const inline = new Set([...holder.inline, ...listed.map(argumentOf).filter(isUnsettled)]);
  const absent = unmet.flatMap(({ entries }) => entries);
  const gone = entriesWithout(absent, holder.entries).filter((entry) => inline.has(argumentOf(entry)));
  if (gone.length === 0) return holder.inline.flatMap((argument) => leftOut(evidence, parent, holder, argument));
  const own = listed.filter((entry) => gone.some((other) => argumentOf(other) === argumentOf(entry)));
  return [
    {
      ...conflict(evidence, parent, gone, holder),
      severity: traits.whenMissing,
      entries: [...gone, ...own],
      ...(gone.map(argumentOf).some(isUnsettled) && { confidence: 'likely' as const, doubts: [inlineUnproved] }),
    },
  ];
}

export const inlineVsStandalone: SharedCause = {
  role: 'inline-vs-standalone',
  givesWayTo: ['revoke-wrong-protocol', 'address-shift', 'wiped'],
  inCalls: (parent, evidence) =>
    parent.deleted
      ? []
      : [...repeated(parent, evidence), ...removedOnce(parent, evidence), ...destroyedThoughInline(parent)],
  inPlan: (parent, evidence) => [...inPlan(parent, evidence), ...unlisted(parent, evidence)],
  inAudit: (parent, evidence) => [...unlisted(parent, evidence), ...inAudit(parent, evidence)],
};
