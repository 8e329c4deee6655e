import { causeTable } from '../support/cause-table.ts';
import { eni, heldBy, web } from '../support/group-stories.ts';
import { https, legacy } from '../support/rule-stories.ts';
import { change, rule } from '../support/story.ts';

const gone = (address, more?) => change(web({ address, ...more }), undefined);
const made = (address, more?) => change(undefined, web({ address, resource: address, ...more }));
const generated = { name: 'web-20261201090000000000000001', namePrefix: 'web-' };
const prefixed = { name: undefined, namePrefix: 'web-' };
const block = 'aws_security_group.this';

causeTable('group-address-shift', {
  raises: {
    'a group in use is renamed with its rule': {
      changes: [
        gone('aws_security_group.web'),
        made('aws_security_group.api'),
        change(legacy('web', [https]), undefined),
        change(
          undefined,
          legacy('api', [rule('ingress tcp 443 10.1.0.0/16', { group: 'aws_security_group.api' })], {
            resource: 'aws_security_group.api',
          }),
        ),
      ],
      live: heldBy(eni()),
    },
    'a module with instances is renamed': {
      changes: [
        gone(`module.old["a"].module.sg.${block}`, generated),
        made(`module.new["b"].module.sg.${block}`, prefixed),
        made(`module.new["a"].module.sg.${block}`, prefixed),
      ],
    },
    'one instance of a module gets another key': {
      changes: [gone(`module.app[0].${block}`), made(`module.app["eu"].${block}`)],
    },
    'a group leaves a module that stays': {
      changes: [
        gone(`module.a.${block}`),
        made(`module.b.${block}`),
        made('module.a.aws_security_group.x', { name: 'x' }),
      ],
      live: heldBy(),
    },
  },
  silent: {
    'the new group has another name': {
      changes: [gone(block), made('aws_security_group.api', { name: 'api' })],
      live: heldBy(),
    },
    'the new group is in another VPC': {
      changes: [gone(block), made('aws_security_group.api', { vpc: 'vpc-2' })],
      live: heldBy(),
    },
    'a group is only deleted': { changes: [gone(block)] },
  },
});
