import { uniq } from 'es-toolkit';
import { type Evidence, isParent, type Parent } from '../evidence/evidence.ts';
import { holdersOf, ownershipOf, plannedOn } from '../evidence/ownership.ts';
import { routes } from '../families/route/index.ts';
import { groupNameOf } from '../families/rule/claims.ts';
import { splitAddress, typeOf } from '../model/address.ts';
import { callsOf, isResourceId, rulesOf } from '../model/call.ts';
import type { Unchecked } from '../model/coverage.ts';
import type { Declaration } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { changesOf, type Plan } from '../model/plan.ts';
import type { Rule } from '../model/rule.ts';
import { isoTime } from '../model/time.ts';
import { firstFew } from '../model/words.ts';

const notRead = (kind: string): string =>
  `The account's ${kind} were not read. Give access to it, or a snapshot that has them.`;

/** Without `vpc_id` a group goes to the default VPC, whose id neither a plan nor the account's groups give. */
const isUntold = (vpc?: string): boolean => !vpc || typeOf(vpc) === 'aws_default_vpc';

/** The groups that a plan makes or adopts under a fixed name, in a VPC that may have groups already. */
function newNames(plan?: Plan) {
  return changesOf(plan?.changes ?? [], 'group').flatMap(({ address, action, createFirst, before, after }) => {
    const name = groupNameOf(after);
    const isNew = action === 'create' || action === 'replace';
    if (!isNew || !name || !(isUntold(after?.vpc) || after?.vpc?.startsWith('vpc-'))) return [];
    return { id: address, name, vpc: after?.vpc, goesFirst: createFirst ? undefined : before?.resource };
  });
}

/** A name is taken only within a VPC, so a namesake anywhere leaves it open whether a group of unknown VPC meets it. */
function namesakes({ plan, live }: Evidence): Unchecked[] {
  const planned = newNames(plan);
  const byName = indexBy([...(live.groups ?? []), ...planned], ({ name }) => (name ? [name.toLowerCase()] : []));
  return planned
    .filter(({ vpc }) => isUntold(vpc))
    .flatMap(({ id: address, name, goesFirst }) => {
      const others = (byName.get(name.toLowerCase()) ?? []).flatMap(({ id }) =>
        id === address || id === goesFirst ? [] : id,
      );
      const reason = `Its VPC is not known before the apply, and may be that of ${firstFew(others, 3)}, whose name it has. A known vpc_id would settle this.`;
      return others.length > 0 ? { what: address, reason, addresses: [address] } : [];
    });
}

function unreadKinds({ states, live, plan, groups, subjects }: Evidence, isAudit: boolean): Unchecked[] {
  const inQuestion = isAudit
    ? [...states.byResource.values()].map(([first]) => first)
    : plan?.changes.map(({ action, before, after }) => (action === 'no-op' ? undefined : (before ?? after)));
  const existing = (...kinds: Declaration['kind'][]): boolean =>
    inQuestion?.some((one) => one && kinds.includes(one.kind) && isResourceId(one.resource)) ?? false;
  const weighed = new Set(live.prefixLists?.map(({ id }) => id));
  const isUnweighed = ({ peerKind, peer }: Rule): boolean => peerKind === 'prefix-list' && !weighed.has(peer);
  const addsList = plan && groups.some(({ calls }) => callsOf(calls, 'authorize').flatMap(rulesOf).some(isUnweighed));
  const needsAcls =
    existing('acl', 'acl-rule') ||
    subjects.some(({ topic, failures }) => topic.kind === 'acl' && !plan && failures.length > 0);
  const spots: [unknown, string, string][] = [
    [
      isAudit && states.readable.length === 0,
      'what Terraform declares',
      'No state was read, and most causes need one. Give --state.',
    ],
    [
      states.source && states.readable.length > 0 && !states.readable.some(({ source }) => source),
      `the source in ${states.source?.folder}`,
      'It is not the source of any state that was read.',
    ],
    [
      live.groups?.some(({ name }) => !name),
      'group names, and groups without rules',
      'The snapshot lacks describe-security-groups.',
    ],
    [
      !live.groups && (existing('group', 'rules') || newNames(plan).length > 0),
      'rules, names and users of groups outside Terraform',
      notRead('groups'),
    ],
    [!live.vpns && existing('vpn'), 'the live tunnels', notRead('VPN connections')],
    [
      !live.tables && existing('table', 'propagation', 'route', 'association'),
      'the live routes, associations and propagations',
      notRead('route tables'),
    ],
    [
      live.tables && !routes.liveIn(live) && existing('route'),
      'the live routes',
      'The snapshot has route tables without their routes.',
    ],
    [!live.acls && !live.refused && needsAcls, 'the live rules of network ACLs', notRead('network ACLs')],
    [
      addsList,
      'the quota, in which a prefix list may count as many rules',
      "A list is new, or the account's prefix lists were not read.",
    ],
  ];
  const refusals = (live.refused ?? []).map((action) => ({
    what: 'network ACLs',
    reason: `The credentials may not call ${action}. Allow that for their role.`,
    fails: needsAcls || !isAudit,
  }));
  return [...spots.filter(([applies]) => applies).map(([, what, reason]) => ({ what, reason })), ...refusals];
}

/** A plan shows no `dynamic` block. Entries that a holder lists and nothing else declares may come from one. */
function hiddenInline(parent: Parent): Plan['notChecked'] {
  const { family } = parent;
  const { ownersByKey } = ownershipOf(parent);
  const changes = plannedOn(parent, 'claim').filter(({ action }) => action !== 'no-op');
  const changed = changes.flatMap(({ before, after }) => [before, after].flatMap((side) => side?.entries ?? []));
  const [touched, keys] = [new Set(changed.map(family.argumentOf)), new Set(changed.map(({ key }) => key))];
  return holdersOf(parent).flatMap(({ address, entries, inline, state }) => {
    const unclaimed = entries.filter(({ key }) => !ownersByKey.has(key) && !keys.has(key));
    const open = uniq(unclaimed.map(family.argumentOf)).filter(
      (argument) => touched.has(argument) && !inline.includes(argument) && !state.source?.listingOf(address, argument),
    );
    const reason = `may have inline ${open.join(' and ')}, which would undo standalone ${family.words.entry}s. Only its source shows that`;
    return open.length > 0 ? { address, reason } : [];
  });
}

/** A module's instances and rules are many, and one cause usually hides them all. */
function byModule(unjudged: Plan['notChecked'], hasSource: boolean): Unchecked[] {
  return Array.from(
    indexBy(unjudged, ({ address }) => [splitAddress(address).module]),
    ([module, same]) => {
      const addresses = uniq(same.map(({ address }) => address));
      const [first] = addresses;
      const what =
        first && addresses.length === 1 ? first : `${addresses.length} resources of ${module || 'the root module'}`;
      const reasons = uniq(same.map(({ reason }) => reason)).join('; ');
      return { what, reason: hasSource ? reasons : `${reasons} (--terraform-dir may settle this)`, addresses };
    },
  );
}

function retiredCalls({ groups }: Evidence): Unchecked[] {
  return groups.flatMap(({ id, retired }) =>
    retired.slice(-1).map(({ time }) => ({
      what: `the call on ${id} that failed at ${isoTime(time)}`,
      reason: "The source no longer asks for it, so it counts as mended. If it was another stack's, give that source.",
    })),
  );
}

const otherAssociation = (address: string): Unchecked => ({
  what: address,
  reason: "Only subnets' associations are judged, not a gateway's or a VPC's with its main table.",
  addresses: [address],
});

/** What could not be judged, where no findings would otherwise pass for a clean bill. */
export function blindSpots(all: Evidence[], isAudit: boolean, plan?: Plan): Unchecked[] {
  const hidden = all.flatMap((evidence) => (plan ? evidence.subjects.filter(isParent).flatMap(hiddenInline) : []));
  return [
    ...byModule([...(plan?.notChecked ?? []), ...hidden], plan?.state.source !== undefined),
    ...(plan?.otherAssociations ?? []).map(otherAssociation),
    ...all.flatMap((evidence) => [
      ...unreadKinds(evidence, isAudit),
      ...namesakes(evidence),
      ...retiredCalls(evidence),
    ]),
  ];
}
