import { isEqual } from 'es-toolkit';
import { areLive, isSuperseded, refusedRequests } from '../../evidence/edits.ts';
import type { Group } from '../../evidence/evidence.ts';
import { changesTo, currentEntries, makerOf } from '../../evidence/history.ts';
import { isInState, ownersOf } from '../../evidence/ownership.ts';
import { byTerraform, type Call, rulesOf } from '../../model/call.ts';
import { allDeclarations, declarationsOf, type States } from '../../model/declaration.ts';
import { sharedEntries } from '../../model/entry.ts';
import type { Finding } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import { allProtocols, describeRules, isOpenToAll, legacyRuleType, type Rule } from '../../model/rule.ts';
import { digest } from '../../model/stand-in.ts';
import { day, minute } from '../../model/time.ts';
import { overlaps } from '../../model/traffic.ts';
import type { Store } from '../../store/store.ts';
import { ruleSteps } from '../step.ts';
import { allOf, type Case, type Decision, firstOf, noState, type RemedyOf, unreadableState } from './decision.ts';

/** After this, people may have come to rely on what the leftover admits. */
const straightAfter = 15 * minute;

/** Where the authorize is not on record: a live rule that a resource declares, like the one that the revoke named. */
function declaredReplacements(group: Group, revoke: Call): Rule[] {
  const isLikeRevoked = ({ direction, protocol, peer }: Rule): boolean =>
    rulesOf(revoke).some((rule) => rule.direction === direction && rule.protocol === protocol && rule.peer === peer);
  return ownersOf(group, currentEntries(group).filter(isLikeRevoked)).flatMap((owner) => owner.entries);
}

/** `declaredEarlier` has the marks of what the finding's states declared when the guard last looked. */
export function closeLeftover(remedy: RemedyOf<'close-leftover'>, it: Case, declaredEarlier: string[]): Decision {
  const { trigger, finding } = it;
  const group = it.group(it.subject.id);
  const leftovers = sharedEntries(currentEntries(group), remedy.leftovers);
  if (leftovers.length === 0) return [];
  const replacements = remedy.replacements.length > 0 ? remedy.replacements : declaredReplacements(group, trigger);
  const [owner] = ownersOf(group, leftovers);
  const isAddedAgain = (rule: Rule): boolean =>
    changesTo(group, rule).some(({ time, caller }) => time > trigger.time && caller.kind !== 'guard');
  const isAskedFor = (rule: Rule): boolean =>
    refusedRequests(group).some(
      (call) =>
        call.time >= trigger.time && call.rules.some((one) => overlaps(one, rule)) && !isSuperseded(group, call),
    );
  const refusal = firstOf(
    owner && `${owner.address} in ${owner.state.name} declares the rule.`,
    leftovers.some(isAddedAgain) && 'Someone has added the rule again since that apply.',
    (replacements.length === 0 || !areLive(group, replacements)) &&
      'Its replacement is not live, so revoking it could cut wanted traffic. Apply first.',
  );
  if (refusal) return { refusal };

  function isOwn(rule: Rule): boolean {
    const maker = makerOf(group, rule);
    if (maker) return byTerraform(maker) && maker.caller.principal === trigger.caller.principal;
    return finding.owners.some(({ address }) => declaredEarlier.includes(markOf(address, rule)));
  }
  const risks = allOf(
    leftovers.some((rule) => rule.protocol === allProtocols || isOpenToAll(rule)) &&
      'A rule this wide may carry traffic that people rely on.',
    it.readAt - trigger.time > straightAfter && 'It has been open long enough for people to rely on it.',
    !isInState(it, group) && noState,
    unreadableState(it),
    leftovers.some(isAskedFor) && 'A request that failed since then asks for some of its traffic.',
    remedy.replacements.length === 0 && 'The call that added its replacement is not on record.',
    !leftovers.every(isOwn) && 'Nothing shows that this Terraform made it.',
  );
  const text = `Revokes the leftover ${describeRules(leftovers, 6)}. Its replacement is live.`;
  return [{ steps: ruleSteps('revoke', leftovers), text, risks }];
}

/** A state's rules as last seen, and before that: the guard may look between an apply and its repair. */
type Seen = [latest: string[], before: string[]];

const partition = 'declared-rules';

function markOf(address: string, { key }: Rule): string {
  return digest(`${address} ${key}`);
}

/** A leftover is in no state, so only an earlier one can show whose it was. Only one resource type leaves any. */
export async function rememberStates(store: Store, states: States): Promise<void> {
  const owners = declarationsOf(allDeclarations(states), 'rules').filter(({ type }) => type === legacyRuleType);
  const seen = new Map((await store.list<Seen>(partition)).map(({ key, value }) => [key, value]));
  for (const [key, declared] of indexBy(owners, ({ state }) => [state.name])) {
    const marks = declared.flatMap(({ address, entries: rules }) => rules.map((rule) => markOf(address, rule)));
    const [latest = []] = seen.get(key) ?? [];
    if (!isEqual(marks, latest))
      await store.put<Seen>({ partition, key }, [marks, latest], { expiresAt: Date.now() + 30 * day });
  }
}

export async function declaredEarlier(store: Store, owners: Finding['owners']): Promise<string[]> {
  const seen = await Promise.all(owners.map(({ state }) => store.get<Seen>({ partition, key: state })));
  return seen.flatMap((item) => item?.value.flat() ?? []);
}
