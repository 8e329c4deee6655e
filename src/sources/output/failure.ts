import { actionsByEventName, readerOf } from '../../families/index.ts';
import { type Action, ownRefusal } from '../../model/call.ts';
import type { Clue, Failure } from '../../model/output.ts';
import { type Direction, type PeerKind, type Rule, toRule } from '../../model/rule.ts';

/** Providers on the older SDK do not name the call. */
const phrases: [RegExp, Action][] = [
  [/revoking|deleting (VPC )?Security Group Rule/i, 'revoke'],
  [/authorizing|duplicate Security Group rule|creating VPC Security Group Rule/i, 'authorize'],
  [/updating VPC Security Group Rule/i, 'modify-rules'],
  [/creating Security Group/i, 'create-group'],
  [/deleting Security Group/i, 'delete-group'],
  [/deleting (EC2 )?Customer Gateway/i, 'delete-customer-gateway'],
  [/(enabling|creating).*propagation/i, 'enable-propagation'],
  [/creating (EC2 )?VPN Connection/i, 'create-vpn'],
  [/(modifying|updating) (EC2 )?VPN (Connection.*)?tunnel/i, 'modify-tunnel'],
];

const phrasesOfFamilies = [...actionsByEventName.values()].flatMap((action): [RegExp, Action][] => {
  const { phrase } = readerOf(action);
  return phrase ? [[phrase, action]] : [];
});

const stated =
  /(?:api error |: )((?:[A-Z][a-z]+[A-Za-z]*\.)?(?:[A-Z][a-z]+){2,}|\w+\.[A-Z]\w+): (?!operation )(.*?)(?= status code: | with \S+, on | on \S+ line \d|$)/;

function refusalIn(clue: Clue): Failure | undefined {
  for (const action of actionsByEventName.values()) {
    const message = readerOf(action).refusal?.exec(clue.text ?? '')?.[0];
    if (message) return { ...clue, action, code: ownRefusal, message, ruleIn: () => undefined };
  }
  return undefined;
}

export function failureOf(clue: Clue): Failure | undefined {
  const { text = '' } = clue;
  const event = /operation error EC2: (\w+)/.exec(text)?.[1];
  const action = event
    ? actionsByEventName.get(event)
    : [...phrases, ...phrasesOfFamilies].find(([phrase]) => phrase.test(text))?.[1];
  // The oldest providers give only the message of a duplicate.
  const duplicate = /the specified rule "[^"]*" already exists/.exec(text)?.[0];
  const [, code, message = ''] = duplicate ? ['', 'InvalidPermission.Duplicate', duplicate] : (stated.exec(text) ?? []);
  const direction = /(in|e)gress/i.exec(event ?? text.replace(/ (with|on) \S+.*/, ''))?.[0].toLowerCase() as
    | Direction
    | undefined;
  return action && code
    ? {
        ...clue,
        action,
        code,
        message: message.replace(/[ ╵╷]+$/, ''),
        direction,
        ruleIn: (...place) => ruleIn(message, ...place),
      }
    : refusalIn(clue);
}

function kindOf(peer: string): PeerKind {
  return peer.startsWith('sg-')
    ? 'group'
    : peer.startsWith('pl-')
      ? 'prefix-list'
      : peer.includes(':')
        ? 'ipv6'
        : 'ipv4';
}

function ruleIn(message: string, group: string, direction: Direction): Rule | undefined {
  const [, peer, protocol, from, to] =
    /peer: ([^,]+), (?:protocol: )?([\w-]+)(?:, (?:from port|type): (-?\d+|ALL), (?:to port|code): (-?\d+|ALL))?/.exec(
      message,
    ) ?? [];
  const [fromPort, toPort] = [from, to].map((port) => (port && port !== 'ALL' ? Number(port) : undefined));
  return peer && protocol
    ? toRule({ group, direction, peer, peerKind: kindOf(peer), protocol: protocol.toLowerCase(), fromPort, toPort })
    : undefined;
}
