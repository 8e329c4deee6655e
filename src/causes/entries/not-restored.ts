import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { callsTo, currentEntries, follows, lastingRemovals } from '../../evidence/history.ts';
import { holdersOf } from '../../evidence/ownership.ts';
import { isNormalError } from '../../families/index.ts';
import { byTerraform, type Call } from '../../model/call.ts';
import { distinctEntries, type Entry, inSlotsOf, outsideSlotsOf } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { hour } from '../../model/time.ts';
import { noAccountDoubt, type Problem, type SharedCause } from '../cause.ts';

function leftCut(parent: Parent, { judgedAt }: Evidence): Problem[] {
  const { family } = parent;
  const { describe, words } = family;
  // A retry fails again without removing again, so the cut lasts for as long as any add of that caller fails.
  const stillFailing = callsTo(parent, 'add', parent.failures);
  if (stillFailing.length === 0) return [];
  // Deleting the resource that failed makes no call, so only the source or the hour shows that it is still wanted.
  const isPending = stillFailing.some(
    ({ address, time }) => address || (judgedAt ?? Number.POSITIVE_INFINITY) - time < hour,
  );
  const requestOf = (call: Call): Entry[] => family.requestOf(call);
  return lastingRemovals(parent).flatMap(({ call: removal, entries }) => {
    const failed = callsTo(parent, 'add', parent.applyOf(removal)).filter(
      (call) => call.error && !isNormalError(call) && follows(call, removal),
    );
    const edits = (entry: Entry) => (call: Call) =>
      call.incomplete || requestOf(call).some((wanted) => family.isEditOf?.(entry, wanted, removal));
    const edited = entries.filter((entry) => [failed, stillFailing].every((calls) => calls.some(edits(entry))));
    const cut = outsideSlotsOf(edited, currentEntries(parent));
    const [first] = failed;
    if (!first || cut.length === 0 || !byTerraform(removal)) return [];
    const requested = distinctEntries(failed.flatMap(requestOf));
    const unasked = outsideSlotsOf(cut, requested);
    return {
      on: parent,
      severity: 'critical',
      confidence: parent.live && inSlotsOf(cut, requested).length > 0 && isPending ? 'certain' : 'likely',
      summary: `${words.loss?.(cut) ?? 'Traffic is cut'}: Terraform ${words.remove}d ${describe(cut, 3)}, then failed to add the new ${words.entry}s.`,
      why: `The provider ${words.remove}s first and has no rollback, and the ${words.add} failed with ${first.error?.code}.`,
      calls: [removal, ...failed],
      facts: [{ when: 'now', text: `missing: ${describe(cut)}` }],
      owners: holdersOf(parent),
      entries: cut,
      fixes: [
        fix(
          `Mend what made the ${words.add} fail, or go back to the last configuration that worked, and apply at once.`,
        ),
      ],
      doubts: [
        ...(parent.live ? [] : [noAccountDoubt]),
        ...(isPending
          ? []
          : ['The resource may have been deleted from the configuration since. --terraform-dir would show that.']),
        ...(unasked.length === 0
          ? []
          : [`The failed request did not ask for ${describe(unasked, 3)}, which may have been closed on purpose.`]),
      ],
      remedy: family.remedyFor('not-restored', removal, cut, requested),
    };
  });
}

export const notRestored: SharedCause = {
  role: 'not-restored',
  givesWayTo: ['address-shift'],
  isConsequence: true,
  inCalls: leftCut,
};
