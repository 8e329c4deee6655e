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

/** What a resource may have had before it came to ask for these rules, by its id then. An edit seldom adds more than two. */
export function earlierForms(rules: Rule[]): (readonly [id: string, rules: Rule[]])[] {
  const added = [undefined, ...rules.slice(-60)];
  return added
    .flatMap((first, index) =>
      added.slice(index).map((second) => rules.filter((rule) => rule !== first && rule !== second)),
    )
    .flatMap((rest) => (rest.length > 0 ? [[legacyIdOf(rest), rest] as const] : []));
}
