import { objectsOf, textOf } from '../../input/values.ts';
import { isResourceId, type SlotCall } from '../../model/call.ts';
import type { LiveAcl } from '../../model/live.ts';
import type { AclRule } from '../../model/network.ts';
import { describeTraffic, directions, isOpenToAll } from '../../model/rule.ts';
import type { ActionReader, Actions, Topic } from '../family.ts';
import { rules as groupRules } from '../rule/index.ts';
import { bySlots, describing, type SlotFamily, slotKeys } from '../slots.ts';
import { declaredAclRule, describeAclRule, describedAclRule, isStock, numbered, toAclRule } from './acl-rule.ts';
import { blockOf, defaultAclType, elsewhere, fixes, rewriteOf, ruleType } from './fixes.ts';

const described = ({ entry }: SlotCall): string => describeAclRule(entry as AclRule);

const read: ActionReader<SlotCall>['read'] = ({ eventName, resource, request }) => ({
  entry: describedAclRule(request, resource),
  isReplace: eventName.startsWith('Replace') || undefined,
});

const actions: Actions<'remove-acl-rule' | 'add-acl-rule'> = {
  'remove-acl-rule': {
    events: ['DeleteNetworkAclEntry'],
    phrase: /deleting (EC2 )?Network ACL (\(\S+\) )?(Entry|Rule)|deleting (in|e)gress entry/i,
    read,
    describe: (call) => `${call.isReplace ? 'replace' : 'delete'} ${described(call)}`,
    keys: slotKeys,
    isNormal: ({ code }) => /^InvalidNetworkAcl(Entry|ID)\.NotFound$/.test(code),
  },
  'add-acl-rule': {
    events: ['CreateNetworkAclEntry', 'ReplaceNetworkAclEntry'],
    phrase:
      /creating (EC2 )?Network ACL (\(\S+\) )?(Entry|Rule)|creating (in|e)gress entry|NetworkAclEntryAlreadyExists/i,
    refusal: /Network ACL \(\S+\)[^:]{0,20}: to_port \(\d+\) and from_port \(\d+\) must both be 0/,
    read,
    describe: (call) => `${call.isReplace ? 'change to' : 'create'} ${described(call)}`,
    keys: slotKeys,
  },
};

const acl = (idAttribute: string, inline: string[]): Topic['types'][string] => ({
  kind: 'acl',
  idAttribute,
  read: (values, id) => ({
    vpc: textOf(values.vpc_id),
    entries: directions.flatMap((direction) =>
      objectsOf(values[direction]).flatMap((block) => declaredAclRule(block, id, direction)),
    ),
    inline,
  }),
});

const defaultQuota = 20;

export const aclRules: SlotFamily<AclRule, LiveAcl> & { actions: typeof actions } = {
  ...bySlots<AclRule>('NetworkAclEntryAlreadyExists'),
  kind: 'acl',
  namedBy: { fields: ['networkAclId'], id: /\bacl-[0-9a-f]+\b/ },
  actions,
  types: {
    aws_network_acl: acl('id', []),
    [defaultAclType]: acl('default_network_acl_id', [...directions]),
    [ruleType]: {
      kind: 'acl-rule',
      idAttribute: 'network_acl_id',
      attributes:
        'rule_number egress rule_action protocol cidr_block ipv6_cidr_block from_port to_port icmp_type icmp_code'.split(
          ' ',
        ),
      read: (values, id) => ({ entries: declaredAclRule(values, id) }),
    },
  },
  liveIn: ({ acls }) => acls,
  reads: ({ id }) => ({ acls: [id].filter(isResourceId) }),

  // Terraform calls an ACL's entry a rule too.
  names: { ...groupRules.names, taken: 'acl-number-taken', wiped: 'default-acl-wiped' },
  declaredBy: { claim: 'acl-rule', holder: 'acl' },
  writes: { add: 'add-acl-rule', remove: 'remove-acl-rule' },
  entriesIn: (live) => live.entries,
  slots: {
    replacesInPlace: false,
    looksFirst: true,
    parentWith: (id, entries, live) => ({ id, isDefault: false, tags: {}, subnets: [], ...live, entries }),
    namedIn(text) {
      const [, id = '', egress, number] = /\((acl-\w+)\) Rule \(egress: (\w+)\)\((\d+)\)/.exec(text) ?? [];
      return number ? toAclRule(id, { isEgress: egress === 'true', number: Number(number) }) : undefined;
    },
    clash: (occupant) => `the number holds ${describeAclRule(occupant)}`,
    elsewhere,
    blockOf,
    adoption: {
      type: defaultAclType,
      isDefault: ({ isDefault }) => isDefault,
      isUsed: ({ subnets }) => subnets.length > 0,
      importId: ({ id }) => id,
    },
  },
  quota: {
    code: 'NetworkAclEntryLimitExceeded',
    usageOf: (rules) =>
      directions.flatMap((direction) =>
        ['ipv4', 'ipv6'].map((family) => ({
          argument: direction,
          what: `${direction} rules for ${family}`,
          count: rules.filter((rule) => rule.direction === direction && rule.traffic?.peerKind === family).length,
        })),
      ),
    limit: { of: () => defaultQuota, doubt: (limit) => `The account's quota may have been raised from ${limit}.` },
    words: {
      why: 'The quota holds for each direction and address family.',
      fix: 'Merge rules, or have the quota "Rules per network ACL" raised, which goes up to 40.',
    },
  },
  // An edit keeps a rule's number, its network or its traffic.
  isEditOf: ({ slot, direction, traffic: was }, { traffic: is, ...wanted }) =>
    slot === wanted.slot ||
    (direction === wanted.direction &&
      !!was &&
      !!is &&
      (was.peer === is.peer || describeTraffic(was) === describeTraffic(is))),
  // The removal of one that no call has made names only its number.
  isStock: (rule) => (rule.traffic ? isStock(rule) : rule.number === 100 || rule.number === 101),
  rewriteOf,
  isWide: ({ action, traffic }) => action === 'allow' && !!traffic && isOpenToAll(traffic),
  inlineArguments: [...directions],
  argumentOf: ({ direction }) => direction,
  describe: describing(describeAclRule),
  words: {
    entry: 'rule',
    parent: 'network ACL',
    add: 'create',
    remove: 'delete',
    loss: (rules) => (rules.every(({ action }) => action === 'deny') ? 'A deny is gone' : undefined),
    sameness: 'An ACL has one rule for each direction and number, and a delete takes whatever is there.',
    inline: (direction, holder) =>
      holder?.type === defaultAclType
        ? `${defaultAclType} deletes every ${direction} rule that it does not list, even when it has no ${direction} block.`
        : `An inline ${direction} block, or ${direction} = [], claims every rule and deletes what it does not list.`,
  },
  rehomed: (rule, idOf) => numbered(rule, idOf(rule.parent), rule.number),
  fixes,
};
