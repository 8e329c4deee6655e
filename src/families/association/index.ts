import { text } from '../../input/fields.ts';
import { textOf, type Values } from '../../input/values.ts';
import { fix, run } from '../../model/fix.ts';
import type { LiveSubnet } from '../../model/live.ts';
import { type Association, inSlot } from '../../model/network.ts';
import { minute } from '../../model/time.ts';
import type { Actions } from '../family.ts';
import { bySlots, describing, type SlotFamily, slotFixes, slotKeys } from '../slots.ts';

const type = 'aws_route_table_association';

export function toAssociation(subnet: string, table?: string, id?: string): Association {
  return { ...inSlot(subnet, 'association', table), id };
}

/** The associations that are not judged: a VPC's with its main table, and a gateway's. A side may be a plan's unknown marks. */
export const isOfNoSubnet = (resourceType: string, ...sides: Values[]): boolean =>
  resourceType === 'aws_main_route_table_association' ||
  (resourceType === type && sides.some((side) => side.gateway_id));

const describeAssociation = ({ value }: Association): string =>
  value ? `the association with ${value}` : 'the association';
const isGone = ({ code }: { code: string }): boolean => code === 'InvalidAssociationID.NotFound';

const actions: Actions<'disassociate' | 'associate'> = {
  disassociate: {
    events: ['DisassociateRouteTable'],
    phrase: /deleting Route Table Association/i,
    read: ({ resource }) => ({ entry: toAssociation(resource, undefined, resource) }),
    describe: ({ entry, isReplace }) => `${isReplace ? 'replace' : 'remove'} ${describeAssociation(entry)}`,
    keys: slotKeys,
    isNormal: isGone,
  },
  associate: {
    events: ['AssociateRouteTable', 'ReplaceRouteTableAssociation'],
    phrase: /(creating|updating) Route Table (\(\S+\) )?Association/i,
    read: ({ eventName, resource, request, response }) => ({
      entry: toAssociation(
        resource,
        text(request, 'routeTableId'),
        text(response, 'associationId') ?? text(response, 'newAssociationId'),
      ),
      isReplace: eventName.startsWith('Replace') || undefined,
    }),
    describe: ({ resource, entry, isReplace }) =>
      `${isReplace ? 'move' : 'associate'} ${resource} ${isReplace ? 'to' : 'with'} ${entry.value}`,
    keys: slotKeys,
    isNormal: isGone,
    retries: { codes: /^InvalidRouteTableID\.NotFound$/, for: 4.75 * minute },
  },
};

export const associations: SlotFamily<Association, LiveSubnet> & { actions: typeof actions } = {
  ...bySlots<Association>('Resource.AlreadyAssociated'),
  kind: 'subnet',
  // A call that names only an association goes by that, until its subnet is known.
  namedBy: { fields: ['subnetId', 'gatewayId', 'associationId'], id: /\bsubnet-[0-9a-f]+\b/, isOnlyInRequest: true },
  actions,
  types: {
    [type]: {
      kind: 'association',
      idAttribute: 'subnet_id',
      attributes: ['route_table_id'],
      read(values, subnet) {
        const id = textOf(values.id)?.startsWith('rtbassoc-') ? textOf(values.id) : undefined;
        return { id, entries: [toAssociation(subnet, textOf(values.route_table_id), id)] };
      },
    },
  },
  liveIn: ({ subnets }) => subnets,
  unlisted: (id) => ({ id, associations: [] }),
  reads: () => ({ everyTable: true }),

  names: {
    'declared-twice': 'subnet-already-associated',
    'address-shift': 'subnet-already-associated',
    taken: 'subnet-already-associated',
    'outside-state': 'subnet-already-associated',
    'other-writer': 'other-writer-conflict',
    'not-restored': 'revoked-not-restored',
  },
  declaredBy: { claim: 'association' },
  writes: { add: 'associate', remove: 'disassociate' },
  entriesIn: (live) => live.associations,
  slots: {
    replacesInPlace: true,
    looksFirst: false,
    parentWith: (id, entries) => ({ id, associations: entries }),
    clash: ({ value: now }, { value: next }) =>
      `the subnet has the route table ${now}${next ? `, and would have ${next}` : ''}`,
    valueArgument: () => 'route_table_id',
  },
  isEditOf: () => true,
  inlineArguments: [],
  argumentOf: () => '',
  describe: describing(describeAssociation),
  words: {
    entry: 'association',
    parent: 'subnet',
    add: 'associate',
    remove: 'remove',
    loss: () => 'The subnet has fallen to the main table',
    sameness: 'A subnet has one association, and without it falls to the main table.',
    origin: () => 'It may belong to another stack, or have been made or replaced by hand.',
    inline: () => '',
  },
  rehomed: ({ parent, value, id }, idOf) => toAssociation(idOf(parent), value && idOf(value), id),
  fixes: {
    ...slotFixes<Association>({
      type,
      replacesInPlace: true,
      importId: ({ parent, value }) => `${parent}/${value}`,
      resourceOf: ({ parent, value = '' }, of) => ({
        name: 'table',
        body: { subnet_id: of(parent), route_table_id: of(value) },
      }),
    }),
    close: (entries) =>
      entries.flatMap((entry) =>
        entry.id ? { ...run('ec2', 'disassociate-route-table', '--association-id', entry.id), closes: [entry] } : [],
      ),
    oneStyle: () => fix(''),
  },
};
