import { expect, it } from 'vitest';
import { applied } from '../../src/evidence/output/applied.ts';
import { callsInOutput } from '../../src/evidence/output/calls.ts';
import { noStates } from '../../src/model/declaration.ts';
import { failureOf } from '../../src/sources/output/failure.ts';
import { operationsIn } from '../../src/sources/output/run.ts';

const kinds = {
  rules: {
    type: 'aws_vpc_security_group_ingress_rule',
    parents: ['sg-0a', 'sg-0b'],
    error: () =>
      'operation error EC2: AuthorizeSecurityGroupIngress, api error InvalidPermission.Duplicate: the specified rule "peer: 10.1.0.0/16, TCP, from port: 443, to port: 443, ALLOW" already exists',
    live: (ids) => ({ groups: ids.map((id) => ({ id, tags: {}, rules: [] })) }),
  },
  routes: {
    type: 'aws_route',
    parents: ['rtb-0a', 'rtb-0b'],
    error: (id) =>
      `creating Route in Route Table (${id}) with destination (10.1.0.0/16): operation error EC2: CreateRoute, api error RouteAlreadyExists: it exists`,
    live: (ids) => ({ tables: ids.map((id) => ({ id, tags: {}, propagatingGateways: [], routes: [] })) }),
  },
};

/** In each parent a create fails as a duplicate, and a destroy then passes. */
function renamedIn({ type, error, live }, parents) {
  const lines = ['new#: Creating...', 'old#: Destroying... [id=x]', 'old#: Destruction complete'];
  const output = parents.flatMap((_, index) => lines.map((line) => `${type}.${line.replace('#', index)}`)).join('\n');
  const failures = parents.map((id, index) =>
    failureOf({ address: `${type}.new${index}`, resources: [id], text: error(id) }),
  );
  const apply = applied({ operations: operationsIn(output), failures, states: noStates });
  return callsInOutput(apply, live(parents), 0).map(({ resource, error, address }) => [
    resource,
    error ? 'fails' : 'removes',
    address,
  ]);
}

it.each(Object.entries(kinds))('lays what is gone to the only destroy of %s', (_, kind) => {
  const [parent] = kind.parents;
  expect(renamedIn(kind, [parent])).toEqual([
    [parent, 'fails', `${kind.type}.new0`],
    [parent, 'removes', `${kind.type}.old0`],
  ]);
});

it.each(Object.entries(kinds))('gives each of several renamed %s one removal, and guesses no address', (_, kind) => {
  expect(renamedIn(kind, kind.parents)).toEqual(
    kind.parents.flatMap((parent, index) => [
      [parent, 'fails', `${kind.type}.new${index}`],
      [parent, 'removes', undefined],
    ]),
  );
});
