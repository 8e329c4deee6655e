import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { callsTo, currentEntries, requestedBy } from '../../evidence/history.ts';
import { holdersOf, ownershipOf, ownersOf, wishesOn } from '../../evidence/ownership.ts';
import { byTerraform, type Call, ownRefusal, succeeded } from '../../model/call.ts';
import type { Claim, Owner } from '../../model/declaration.ts';
import { type Entry, includesEntry } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { entriesWished } from '../../model/source.ts';
import { hour } from '../../model/time.ts';
import type { Problem, SharedCause } from '../cause.ts';

function rewritten(parent: Parent, entries: Entry[], by: { owner?: Owner; call?: Call }): Problem[] {
  const { family } = parent;
  const { owner, call } = by;
  return entries.flatMap((entry) => {
    const rewrite = entry.written && family.rewriteOf?.(entry, by);
    if (!rewrite) return [];
    return {
      on: parent,
      severity: rewrite.severity,
      confidence: 'certain',
      summary: `${owner?.address ?? 'Terraform'} asks for one thing and gets ${family.describe([entry])}: ${rewrite.effect}.`,
      why: `EC2 rewrites a ${family.words.entry} into its own form, without an error.`,
      // A harmless spelling explains no failure.
      [rewrite.severity === 'info' ? 'background' : 'calls']: call ? [call] : [],
      owners: owner ? [owner] : [],
      entries: [entry],
      fixes: [{ ...fix(rewrite.fix, rewrite.edits), state: owner?.state }],
    };
  });
}

const hasRewrite = ({ entries }: Claim<Entry>): boolean => entries.some((entry) => entry.written);

function inDeclarations(parent: Parent, { plan }: Evidence): Problem[] {
  return [...ownershipOf(parent).standalone, ...(plan ? holdersOf(parent) : [])]
    .filter((owner) => hasRewrite(owner) && (!plan || owner.state.name === plan.state.name))
    .flatMap((owner) => rewritten(parent, owner.entries, { owner }));
}

/**
 * Mending a slot's spelling makes no call. But each apply of the wrong one does, from a standalone resource or where it
 * has been repeated, so a state that was saved well after the last shows an apply without it.
 */
function isMended(parent: Parent, entry: Entry, call: Call, times: number): boolean {
  const [claim] = ownersOf(parent, [entry]);
  const owner = claim ?? (times > 1 ? holdersOf(parent)[0] : undefined);
  return entry.slot !== undefined && (owner?.state.writtenAt ?? 0) > call.time + hour;
}

/** Whether the source still has the spelling. Undefined where it was not read, or does not tell. */
function isStillWritten(parent: Parent, entry: Entry, owner?: Owner): boolean | undefined {
  return entriesWished(wishesOn(parent, owner))?.some(({ key, written }) => written && key === entry.key);
}

const unseenMend: Partial<Problem> = {
  confidence: 'likely',
  endsUnseen: true,
  doubts: ['Mending the spelling makes no call, so it may have been done since. --terraform-dir would show that.'],
};

/** A request counts while its entry is live, and until the same entry is asked for again. */
function inRequests(parent: Parent): Problem[] {
  const { writes, slots } = parent.family;
  const requests = parent.calls
    .filter((call) => (call.action === writes.add || call.action === writes.modify) && byTerraform(call))
    .map((call) => ({ call, entries: requestedBy(parent, call) }));
  if (!requests.some(({ entries }) => entries.some(({ written }) => written))) return [];
  const asked = indexBy(requests, ({ entries }) => entries.map(({ key }) => key));
  const failures = new Set(parent.failures);
  return requests.flatMap(({ call, entries }) =>
    entries.flatMap((entry) => {
      const all = asked.get(entry.key) ?? [];
      const stands = entry.written && (succeeded(call) || failures.has(call)) && all.at(-1)?.call.time === call.time;
      // The provider refuses some spellings itself.
      const isFelt = includesEntry(currentEntries(parent), entry) || call.error?.code === ownRefusal;
      if (!stands || !isFelt || isMended(parent, entry, call, all.length)) return [];
      const [owner] = [...ownersOf(parent, [entry]), ...(slots ? holdersOf(parent) : [])];
      const isWritten = !slots || call.fromOutput || isStillWritten(parent, entry, owner);
      const problems = isWritten === false ? [] : rewritten(parent, [entry], { owner, call });
      return isWritten ? problems : problems.map((problem) => ({ ...problem, ...unseenMend }));
    }),
  );
}

/** The provider leaves the ports out of a request for all protocols, so only the state shows them. */
function inCalls(parent: Parent): Problem[] {
  if (parent.deleted) return [];
  const added = callsTo(parent, 'add').filter((call) => byTerraform(call) && succeeded(call));
  return [
    ...inRequests(parent),
    ...added.flatMap((call) =>
      ownersOf(parent, requestedBy(parent, call))
        .filter(hasRewrite)
        .flatMap((owner) => rewritten(parent, owner.entries, { owner, call })),
    ),
  ];
}

export const normalised: SharedCause = {
  role: 'normalised',
  givesWayTo: ['duplicate-in-request'],
  inCalls,
  inPlan: inDeclarations,
  inAudit: inDeclarations,
};
