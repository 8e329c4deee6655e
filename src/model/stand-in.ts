import { createHash } from 'node:crypto';
import { type Rule, standInMark, toRule } from './rule.ts';
import { isoTime } from './time.ts';

/**
 * The sign that the next apply has come: one rule, or where Terraform never got to ask for it, a rule of this protocol
 * for the same peer, besides those that there were already. Rules go by digest, which any description can hold.
 */
export type Until = { rule: string } | { protocol: string; besides: string[] };

/** What a stand-in's description says, which is enough to finish its repair without the journal. */
export interface Label {
  kind: 'hand-over' | 'restore';
  repair: string;
  /** With its id, where a hand-over may revoke it on the strength of this stand-in. */
  original: Rule;
  until: Until;
  /** The digest of the address that declared the original. */
  owner?: string;
  /** The start of the day on which it was made. */
  madeOn?: number;
}

export const anyProtocol = 'any';

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/** A repair's id is its series and the attempt: `3f2a9c1b-1`. The series comes from the call that it answers. */
export function seriesOf(kind: string, resource: string, call: string, ...more: string[]): string {
  return digest([kind, resource, call, ...more].join());
}

export function labelled(rule: Rule, { kind, repair, original, until, owner, madeOn }: Label): Rule {
  const besides = 'besides' in until && until.besides.length > 0 ? ` besides ${until.besides.join()}` : '';
  const sign = 'rule' in until ? `rule ${until.rule}` : `new ${until.protocol}${besides}`;
  const clauses = [
    `${standInMark} (${kind} ${repair}) for ${original.fromPort}:${original.toPort} ${original.peer} until ${sign}`,
    original.id && `was ${original.id}`,
    owner && `owner ${owner}`,
    madeOn && `made ${isoTime(madeOn).slice(0, 10)}`,
  ];
  return { ...rule, id: undefined, tags: undefined, description: clauses.filter(Boolean).join('; ') };
}

const labelPattern = new RegExp(
  String.raw`^${standInMark} \((hand-over|restore) (\w+-\d+)\) for (-?\d+):(-?\d+) (\S+) until (?:rule (\w+)|new ([\w-]+)(?: besides ([\w,]+))?)(?:; was ([\w-]+))?(?:; owner (\w+))?(?:; made ([\d-]+))?$`,
);

export function labelOf(rule: Rule): Label | undefined {
  const match = labelPattern.exec(rule.description ?? '');
  if (!match) return undefined;
  const [, kind, repair = '', from, to, peer = '', awaited, protocol = '', besides, id, owner, made] = match;
  return {
    kind: kind as Label['kind'],
    repair,
    original: toRule({ ...rule, fromPort: Number(from), toPort: Number(to), peer, id, description: '' }),
    until: awaited ? { rule: awaited } : { protocol, besides: besides?.split(',') ?? [] },
    owner,
    madeOn: made ? Date.parse(made) : undefined,
  };
}
