import type { Evidence } from '../evidence/evidence.ts';
import { isResourceId, rulesOf } from '../model/call.ts';
import type { Declaration } from '../model/declaration.ts';

const notRead = (kind: string): string =>
  `The account's ${kind} were not read. Give access to it, or a snapshot that has them.`;

/** What could not be judged, where no findings would otherwise pass for a clean bill. */
export function blindSpots(
  { states, live, plan, groups }: Evidence,
  isAudit: boolean,
): { what: string; reason: string }[] {
  const inQuestion = isAudit
    ? [...states.byResource.values()].map(([first]) => first)
    : plan?.changes.map(({ action, before, after }) => (action === 'no-op' ? undefined : (before ?? after)));
  const existing = (...kinds: Declaration['kind'][]): boolean =>
    inQuestion?.some((one) => one && kinds.includes(one.kind) && isResourceId(one.resource)) ?? false;
  const addsList =
    plan && groups.some(({ calls }) => calls.flatMap(rulesOf).some(({ peerKind }) => peerKind === 'prefix-list'));
  const spots: [unknown, string, string][] = [
    [
      isAudit && states.readable.length === 0,
      'what Terraform declares',
      'No state was read, and most causes need one. Give --state.',
    ],
    [
      live.groups?.some(({ name }) => !name),
      'group names, and groups without rules',
      'The snapshot lacks describe-security-groups.',
    ],
    [
      !live.groups && existing('group', 'rules'),
      'rules, names and users of groups outside Terraform',
      notRead('groups'),
    ],
    [!live.vpns && existing('vpn'), 'the live tunnels', notRead('VPN connections')],
    [!live.tables && existing('table', 'propagation'), 'the live propagations', notRead('route tables')],
    [
      !live.prefixLists && addsList,
      'the quota, in which a prefix list may count as many rules',
      notRead('prefix lists'),
    ],
  ];
  return spots.filter(([applies]) => applies).map(([, what, reason]) => ({ what, reason }));
}
