import type { Remedy } from '../../model/finding.ts';
import { seriesOf } from '../../model/stand-in.ts';
import { tunnelsBefore } from '../../store/tunnels.ts';
import type { Look, Site } from '../context.ts';
import { type Repair, stepsSent } from '../journal.ts';
import { rulesIn } from '../step.ts';
import { closeLeftover, declaredEarlier } from './close-leftover.ts';
import type { Decision } from './decision.ts';
import { handOver } from './hand-over.ts';
import { reEnable } from './re-enable.ts';
import { restore } from './restore.ts';
import { revertTunnel } from './revert-tunnel.ts';

/** One that begins a repair. */
export type FirstRemedy = Extract<Remedy, { kind: Repair['kind'] }>;

export function seriesFor(remedy: FirstRemedy, resource: string, call: string): string {
  // Two leftovers with one peer can look like the work of one revoke.
  const leftovers = remedy.kind === 'close-leftover' ? remedy.leftovers.map((rule) => rule.key) : [];
  return seriesOf(remedy.kind, resource, call, ...leftovers);
}

/** What is left of a repair's first phase. */
export function decideOn(repair: Repair, { journal, store }: Site): (look: Look) => Promise<Decision> {
  const { id, kind, resource, finding } = repair;
  const remedy = finding?.remedies.find((remedy): remedy is FirstRemedy => remedy.kind === kind);
  return async (look) => {
    const trigger = look.subject.calls.find((call) => remedy && id.startsWith(seriesFor(remedy, resource.id, call.id)));
    if (!finding || !remedy || !trigger) return { refusal: 'The call that went wrong is not on record.' };
    const putBack = rulesIn([...journal.repairs, repair].flatMap(stepsSent), 'authorize');
    const it = { ...look, finding, trigger, repair: id, putBack };
    switch (remedy.kind) {
      case 'close-leftover':
        return closeLeftover(remedy, it, await declaredEarlier(store, finding.owners));
      case 'hand-over':
        return handOver(remedy, it);
      case 'restore':
        return restore(remedy, it);
      case 're-enable':
        return reEnable(remedy, it);
      case 'revert-tunnel':
        return revertTunnel(remedy, it, await tunnelsBefore(store, resource.id, trigger.time));
    }
  };
}
