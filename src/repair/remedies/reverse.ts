import { areLive } from '../../evidence/edits.ts';
import { currentEntries } from '../../evidence/history.ts';
import { isInState, isListedByHolder, ownersOf } from '../../evidence/ownership.ts';
import { fateOf } from '../../evidence/stand-ins.ts';
import { toPropagation } from '../../families/propagation/index.ts';
import { byTerraform } from '../../model/call.ts';
import type { StateInfo } from '../../model/declaration.ts';
import { distinctEntries, entriesWithout, includesEntry, sharedEntries } from '../../model/entry.ts';
import { describeRules, isStandIn, type Rule } from '../../model/rule.ts';
import { covers } from '../../model/traffic.ts';
import type { Look } from '../context.ts';
import { type Repair, revisionOf, stepsSent } from '../journal.ts';
import { ruleSteps, rulesIn } from '../step.ts';
import { allOf, type Decision, firstOf, noState, unreadableState } from './decision.ts';
import { setTunnels } from './revert-tunnel.ts';
import { coversOf, isCoveredByItsOwn, isImported } from './stand-ins.ts';

function isSavedSince({ revisions = [], startedAt }: Repair, state: StateInfo): boolean {
  const { source, lineage, serial } = revisionOf(state);
  const then =
    revisions.find((old) => old.source === source) ?? revisions.find((old) => lineage && old.lineage === lineage);
  return then?.serial !== undefined && serial !== undefined
    ? serial !== then.serial
    : (state.writtenAt ?? 0) > startedAt;
}

/** A rule that the stand-ins wait for is live, and this repair did not put it back. */
function isAwaitedLive(repair: Repair, look: Look): boolean {
  const group = look.group(repair.resource.id);
  const putBack = stepsSent(repair).flatMap((step) =>
    step.action === 'authorize' && areLive(group, step.rules) ? step.rules : [],
  );
  const others = {
    ...group,
    live: group.live && {
      ...group.live,
      rules: entriesWithout(
        currentEntries(group),
        putBack.filter((rule) => !isStandIn(rule)),
      ),
    },
  };
  return coversOf(repair, look).some((cover) => !['waiting', 'beside'].includes(fateOf(others, cover, undefined)));
}

/** From then on the resource is as Terraform means it, and the way back is an edit. */
export function signOfApply(repair: Repair, look: Look): string | undefined {
  const { declared, calls } = look.subject;
  const saved = declared.find(({ state }) => isSavedSince(repair, state));
  const standIns = rulesIn(stepsSent(repair), 'authorize').filter(isStandIn);
  const wasFinished = standIns.length > 0 && (repair.status === 'finished' || repair.status === 'finishing');
  return firstOf(
    saved && `${saved.state.name} has been saved since`,
    calls.some((call) => byTerraform(call) && call.time > repair.lastCallAt) && 'its calls are on record',
    (wasFinished || isAwaitedLive(repair, look)) && 'what the stand-ins waited for has come',
  );
}

/** Rules come back before any go. One that is still live beside its stand-ins is first made anew, under another id. */
function reverseRules(repair: Repair, look: Look, text: string): Decision {
  const group = look.group(repair.resource.id);
  const live = currentEntries(group);
  const sent = stepsSent(repair);
  const own = coversOf(repair, look);
  const beside = live.filter(({ id }) => own.some(({ original }) => id && original.id === id));
  const removed = distinctEntries([...rulesIn(sent, 'revoke'), ...beside]).filter((rule) => !isStandIn(rule));
  const missing = entriesWithout(removed, entriesWithout(live, beside));
  // A rule that someone has made again since has another description, and is theirs.
  const asTheyWere = entriesWithout(rulesIn(sent, 'authorize'), removed);
  const isAdded = (rule: Rule): boolean =>
    sharedEntries(asTheyWere, [rule]).some(({ description }) => description === rule.description);
  const added = distinctEntries([...own.flatMap(({ standIns }) => standIns), ...live.filter(isAdded)]);
  if (missing.length + added.length === 0) return [];

  const plain = added.filter((rule) => !isStandIn(rule));
  if (
    ownersOf(group, added).length > 0 ||
    isListedByHolder(group, plain) ||
    own.some((cover) => includesEntry(beside, cover.original) && isImported(group, cover))
  )
    return { refusal: 'Terraform declares a rule that the repair added or would have to make anew. Change it there.' };
  const exposed = beside.filter((rule) => !isCoveredByItsOwn(group, rule));
  const reopened = entriesWithout(missing, beside).filter((rule) => !covers(added, rule));
  const cut = entriesWithout([...own.map(({ original }) => original), ...plain], removed);
  const risks = allOf(
    reopened.length > 0 && `It reopens ${describeRules(reopened, 6)}, which was closed on purpose.`,
    cut.length > 0 && `It cuts ${describeRules(cut, 6)} again, which the failed apply may still want.`,
    exposed.length > 0 && `It cuts some of ${describeRules(exposed, 6)} for a moment.`,
    plain.length > 0 && !isInState(look, group) && noState,
    unreadableState(look),
  );
  const steps = [...ruleSteps('revoke', beside), ...ruleSteps('authorize', missing), ...ruleSteps('revoke', added)];
  return [{ steps, text, risks }];
}

function reversePropagation(gateway: string, look: Look, text: string): Decision {
  const table = look.table(look.subject.id);
  if (!table.live?.propagatingGateways.includes(gateway)) return [];
  const [owner] = ownersOf(table, [toPropagation(table.id, gateway)]);
  if (owner) return { refusal: `${owner.address} in ${owner.state.name} declares the propagation. Change it there.` };
  const risks = [`It takes away the routes from ${gateway}, which a state declared when the repair was made.`];
  return [{ steps: [{ action: 'disable-propagation', gateway }], text, risks }];
}

/** From the resource as it is now, back to how the repair found it. */
export function reverse(repair: Repair, look: Look, reason = ''): Decision {
  const sign = signOfApply(repair, look);
  if (sign)
    return {
      refusal: `Terraform has applied since this repair: ${sign}. To go back, change the configuration and apply.`,
    };
  const text = `${reason}Puts back what the repair removed, then removes what it added.`;
  const sent = stepsSent(repair);
  const [first] = sent;
  if (first?.action === 'enable-propagation') return reversePropagation(first.gateway, look, text);
  const vpn = look.vpn(repair.resource.id).live;
  if (!vpn) return reverseRules(repair, look, text);
  const modifies = sent.filter((step) => step.action === 'modify-tunnel');
  return setTunnels(
    vpn,
    (address) => modifies.find(({ outsideAddress }) => outsideAddress === address)?.from,
    (values) => `Goes back to the options that the repair found: ${values}.`,
  );
}
