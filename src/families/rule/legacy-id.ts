import { crc32 } from 'node:zlib';
import { allProtocols, type Rule } from '../../model/rule.ts';

/** The id in state of an `aws_security_group_rule` with these rules, which the provider works out from them. */
function legacyIdOf(rules: Rule[]): string {
  const [{ group = '', protocol = '', direction = '', fromPort = 0, toPort = 0 } = {}] = rules;
  const ports = protocol === allProtocols ? [] : [fromPort, toPort].filter((port) => port > 0);
  const peers = (kind: string): string[] =>
    rules.flatMap(({ peerKind, peer }) => (peerKind === kind ? peer : [])).sort();
  const groups = peers('group').flatMap((peer) => [peer, '']);
  const parts = [
    group,
    ...ports,
    protocol,
    direction,
    ...peers('ipv4'),
    ...peers('ipv6'),
    ...peers('prefix-list'),
    ...groups,
  ];
  return `sgrule-${crc32(`${parts.join('-')}-`)}`;
}

/** Those of these rules that a resource with this id had, where it had no others. An edit seldom adds more than two. */
export function rulesWithId(id: string, rules: Rule[]): Rule[] | undefined {
  const [none, some] = [[undefined], rules.slice(-60)];
  for (const first of [...none, ...some])
    for (const second of [...none, ...some]) {
      const rest = rules.filter((rule) => rule !== first && rule !== second);
      if (rest.length > 0 && legacyIdOf(rest) === id) return rest;
    }
  return undefined;
}
