import type { Parent } from '../../evidence/evidence.ts';
import { isEditedForm, liveEntries, ownershipOf } from '../../evidence/ownership.ts';
import type { Claim } from '../../model/declaration.ts';
import type { Entry } from '../../model/entry.ts';
import { fix, run } from '../../model/fix.ts';
import { declares, onEntries, type Problem, type SharedCause } from '../cause.ts';

function unmet(parent: Parent, owner: Claim<Entry>, absent: Entry[]): Problem[] {
  const { family, id } = parent;
  const { words } = family;
  const edited = liveEntries(parent)?.find((entry) => isEditedForm(entry, owner));
  return onEntries(absent, (entries) => ({
    on: parent,
    severity: family.traits.whenMissing,
    confidence: 'certain',
    summary: `${owner.address} declares ${family.describe(entries, 3)}, which is not live.`,
    why: `The ${words.entry} was removed or changed after the state was written.`,
    facts: [
      declares(parent, owner),
      {
        when: 'now',
        text: edited
          ? `${edited.id ?? 'it'} has been changed to ${family.describe([edited])}`
          : `the ${words.parent} lacks ${family.describe(entries, 6)}`,
      },
    ],
    owners: [owner],
    fixes: [
      fix(
        'Find out who changed it, and why.',
        run('tfmedic', 'why', id),
        absent.length < owner.entries.length
          ? `${owner.address} has other peers that are still live, so an apply would fail on them. A plan shows that as rule-partly-removed, for which tfmedic fix splits it into one resource per peer.`
          : `If it is still wanted, apply the configuration of ${owner.state.name}.`,
      ),
    ],
  }));
}

export const missing: SharedCause = {
  role: 'missing',
  givesWayTo: ['inline-vs-standalone', 'referenced-group-unreachable'],
  inAudit: (parent) => ownershipOf(parent).unmet.flatMap(({ owner, entries }) => unmet(parent, owner, entries)),
};
