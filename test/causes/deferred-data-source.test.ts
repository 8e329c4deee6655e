import { causeTable } from '../support/cause-table.ts';
import { eni, heldBy, newWeb, replaceWeb, web } from '../support/group-stories.ts';
import { change, declared, rule } from '../support/story.ts';

const source = 'module.app.data.aws_vpc.main';
const deferred = (more = {}) => ({
  deferredReads: [
    { address: source, reason: 'read_because_dependency_pending', dependsOn: ['module.network'], ...more },
  ],
});
const unknown = (attribute, references = [source]) => ({
  forcedBy: [attribute],
  unknown: [attribute],
  references: { [attribute]: references },
});
const https = declared('rules', 'module.app.aws_security_group_rule.https', {
  entries: [rule('ingress tcp 443 10.0.0.0/16')],
});
const replacesRule = (references?) => [
  change(https, undefined, { action: 'replace', ...unknown('cidr_blocks', references) }),
];

causeTable('deferred-data-source', {
  raises: {
    'a rule takes its CIDR from the data source': { changes: replacesRule(), plan: deferred() },
    'the plan is too old to give a reason': { changes: replacesRule(), plan: deferred({ reason: undefined }) },
    'a group in use takes its VPC from it': {
      changes: [change(web(), newWeb({ vpc: undefined }), unknown('vpc_id'))],
      plan: deferred(),
      live: heldBy(eni()),
    },
  },
  lookAlikes: {
    'the group is replaced for its description': [
      'group-replaced-while-in-use',
      { changes: [replaceWeb()], plan: deferred(), live: heldBy(eni()) },
    ],
  },
  silent: {
    'the data source has no depends_on': { changes: replacesRule(), plan: deferred({ dependsOn: [] }) },
    'its own arguments are unknown': {
      changes: replacesRule(),
      plan: deferred({ reason: 'read_because_config_unknown' }),
    },
    'the value comes from a resource': { changes: replacesRule(['aws_vpc.main']), plan: deferred() },
    'a new port replaces the rule anyway': {
      changes: [{ ...replacesRule()[0], forcedBy: ['cidr_blocks', 'from_port'] }],
      plan: deferred(),
    },
    'the rule is new': { changes: [change(undefined, https, unknown('cidr_blocks'))], plan: deferred() },
  },
});
