import type { Call } from '../../model/call.ts';
import { hasHostBits } from '../../model/cidr.ts';
import type { Owner } from '../../model/declaration.ts';
import { ask, type Part, remove } from '../../model/fix.ts';
import { hclString, keyOf } from '../../model/hcl.ts';
import { allProtocols, anyPort, hasPorts, type Rule, unknownValue } from '../../model/rule.ts';
import type { Rewrite } from '../family.ts';
import { argumentsFor } from './declare.ts';

type Draft = Omit<Rewrite, 'edits'> & { edits?(address: string, style: Style): Part[] };

type Style = 'perRule' | 'inline' | 'legacy';

/** `perRule` resources show what EC2 stores as a diff, and the older ones hide it. */
function portsIgnored({ protocol, written }: Rule, style: Style): Draft | undefined {
  const { fromPort = anyPort, toPort = anyPort } = written ?? {};
  const ports = `ports ${fromPort} to ${toPort}`;
  if (hasPorts(protocol) || protocol.startsWith(unknownValue) || (fromPort === anyPort && toPort === anyPort))
    return undefined;
  const narrow = fromPort > 0 || (toPort > 0 && toPort < 65535);
  if (narrow && protocol === allProtocols) {
    const effect =
      style === 'inline'
        ? `the provider refuses ${ports} with all protocols`
        : `EC2 ignores ${ports} and opens every port`;
    return { severity: 'high', effect, fix: 'Name the protocol (tcp or udp) that the ports are for.' };
  }
  if (style === 'perRule')
    return {
      severity: 'medium',
      effect: `EC2 drops ${ports}, so the diff never ends`,
      fix: 'Delete from_port and to_port.',
      edits: (address) => [remove(address, 'from_port'), remove(address, 'to_port')],
    };
  if (fromPort === 0 && toPort === 0) return undefined;
  const refused =
    style === 'inline' && protocol === allProtocols ? ', and the provider accepts only 0 to 0 in an inline block' : '';
  return { severity: 'info', effect: `EC2 ignores ${ports}${refused}`, fix: 'Write from_port = 0 and to_port = 0.' };
}

function respelled(rule: Rule): Draft | undefined {
  const { protocol, peer, peerKind, written, direction } = rule;
  const respelling =
    (from: string, to: string, names: { single: string; list: string }) =>
    (address: string, style: Style): Part[] => {
      const argument = { perRule: names.single, legacy: names.list, inline: direction }[style];
      // Where the value is the key of for_each too, the instance gets a new address.
      const successor = address.replace(keyOf(from), keyOf(to));
      const asks = successor === address ? [] : [ask(address, []), ask(successor, [rule])];
      return [{ op: 'respell', address, path: [argument], from, to }, ...asks];
    };
  if (peerKind !== 'group' && written && written.peer !== peer) {
    const edits = respelling(written.peer, peer, argumentsFor(rule));
    const effect = `EC2 stores ${written.peer} as ${peer}`;
    return hasHostBits(written.peer)
      ? {
          severity: 'medium',
          effect: `${effect}, so the whole network is admitted and Terraform never finds its rule`,
          fix: `Write ${hclString(peer)}, or the one address with its full prefix length.`,
          edits,
        }
      : { severity: 'info', effect, fix: `Write ${hclString(peer)}.`, edits };
  }
  if (!written || written.protocol === protocol || written.protocol === 'all') return undefined;
  return {
    severity: 'info',
    effect: `EC2 stores protocol ${written.protocol} as ${protocol}`,
    fix: `Write ${hclString(protocol)}.`,
    edits: respelling(written.protocol, protocol, { single: 'ip_protocol', list: 'protocol' }),
  };
}

export function rewriteOf(rule: Rule, { owner, call }: { owner?: Owner; call?: Call }): Rewrite | undefined {
  const perRule = owner ? owner.type.startsWith('aws_vpc_') : call?.action === 'modify-rules';
  const style = perRule ? 'perRule' : owner?.type.endsWith('_security_group') ? 'inline' : 'legacy';
  const draft = portsIgnored(rule, style) ?? respelled(rule);
  return draft && { ...draft, edits: owner && draft.edits?.(owner.address, style) };
}
