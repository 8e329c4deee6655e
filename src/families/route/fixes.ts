import { mapKeys, mapValues } from 'es-toolkit';
import { hasHostBits } from '../../model/cidr.ts';
import type { Owner } from '../../model/declaration.ts';
import { type Body, type Hcl, type Part, remove, run, set } from '../../model/fix.ts';
import { hclString } from '../../model/hcl.ts';
import type { Route } from '../../model/network.ts';
import type { InlineBlock } from '../../model/source.ts';
import { code, toStandalone } from '../declaring.ts';
import type { Family, Rewrite } from '../family.ts';
import { slotFixes } from '../slots.ts';
import { argumentFor, destinationArgument, destinationArguments, inlineName } from './route.ts';

export const targetArgument = ({ value }: Route): string => argumentFor(value) ?? 'gateway_id';

export function routeBody(route: Route, of: (id: string) => Hcl): Body {
  return { [destinationArgument(route)]: of(route.destination), [targetArgument(route)]: of(route.value ?? '') };
}

/** The options with which the AWS CLI names a route. */
const routeOptions = (route: Route): string[] => [
  '--route-table-id',
  route.parent,
  `--${destinationArgument(route).replaceAll('_', '-')}`,
  route.destination,
];

const shared = slotFixes<Route>({
  type: 'aws_route',
  replacesInPlace: true,
  importId: ({ parent, destination }) => `${parent}_${destination}`,
  resourceOf: (route, of) => ({
    name: route.destination,
    body: { route_table_id: of(route.parent), ...routeBody(route, of) },
  }),
});

function resourcesOf({ expressions, dynamic, made }: InlineBlock<Route>) {
  const standalone = (name: string): string => destinationArguments.find((one) => inlineName(one) === name) ?? name;
  const body = mapValues(
    mapKeys(expressions, (_, name) => standalone(name)),
    code,
  );
  return [{ name: (!dynamic && made[0]?.entries[0]?.destination) || 'routes', body }];
}

export const fixes: Family<Route>['fixes'] = {
  ...shared,
  close: (routes) =>
    routes.map((route) => ({ ...run('ec2', 'delete-route', ...routeOptions(route)), closes: [route] })),
  oneStyle(argument, holder, own, at) {
    const style = { type: 'aws_route', idAttribute: 'route_table_id', resourcesOf };
    const words = { parent: 'route table', entry: 'route', remove: 'delete' };
    return toStandalone(words, argument, holder, style, () => shared.declare(own, at));
  },
};

/** The argument gets its right name, and keeps its expression. */
function renaming(route: Route, from: string, { address, type, resource, state }: Owner): Part[] {
  const to = targetArgument(route);
  if (type === 'aws_route') return [{ op: 'swap', address, names: [from, to] }];
  return (state.source?.inlineBlocks<Route>(address, 'route', resource) ?? []).flatMap(
    ({ index, expressions, made }) => {
      const expression = expressions[from];
      const isAllOfIt = made.every(
        ({ entries: [one] }) => one?.written?.argument === from && targetArgument(one) === to,
      );
      return expression && !expressions[to] && isAllOfIt && made[0]?.entries[0]?.slot === route.slot
        ? [remove(address, `route.${index}.${from}`), set(address, `route.${index}.${to}`, code(expression))]
        : [];
    },
  );
}

export function rewriteOf(route: Route, { owner }: { owner?: Owner }): Rewrite | undefined {
  const { destination, written } = route;
  if (written?.argument) {
    const effect = `EC2 takes it in ${written.argument} and reports it in ${targetArgument(route)}, so the diff never ends`;
    const edits = owner && renaming(route, written.argument, owner);
    return {
      severity: 'medium',
      effect,
      fix: `Write ${targetArgument(route)} in place of ${written.argument}.`,
      edits,
    };
  }
  if (!written) return undefined;
  const path = [owner?.type === 'aws_route' ? destinationArgument(route) : 'route'];
  return {
    severity: hasHostBits(written.destination) ? 'medium' : 'info',
    effect: `EC2 stores ${written.destination} as ${destination}`,
    fix: `Write ${hclString(destination)}.`,
    edits: owner && [{ op: 'respell', address: owner.address, path, from: written.destination, to: destination }],
  };
}
