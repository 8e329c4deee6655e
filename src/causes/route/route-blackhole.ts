import { isParent, type Parent } from '../../evidence/evidence.ts';
import { holdersOf, isListedByHolder, liveEntries, ownersOf } from '../../evidence/ownership.ts';
import { routes } from '../../families/route/index.ts';
import { fix } from '../../model/fix.ts';
import type { Route } from '../../model/network.ts';
import { type Cause, declares, type Problem } from '../cause.ts';

function blackholesIn(table: Parent<Route>): Problem[] {
  const dead = liveEntries(table)?.filter(({ isBlackhole, origin }) => isBlackhole && !origin) ?? [];
  return dead.flatMap((route) => {
    const [claim] = ownersOf(table, [route]);
    const [holder] = isListedByHolder(table, [route]) ? holdersOf(table) : [];
    const owner = claim ?? holder;
    if (!owner) return [];
    const isDeclared = claim !== undefined || holder?.inline.includes('route');
    return {
      on: table,
      severity: 'high',
      confidence: isDeclared ? 'certain' : 'likely',
      summary: `Traffic for ${route.destination} is dropped: ${owner.address} routes it to ${route.value}, which is gone or stopped.`,
      why: 'EC2 keeps a route whose target is gone, as a blackhole. The provider takes that for ready, so no plan shows it.',
      facts: [
        { when: 'now', text: `${routes.describe([route])} is a blackhole` },
        ...(claim ? [declares(table, claim)] : []),
      ],
      owners: [owner],
      entries: [route],
      fixes: [
        fix(
          `Give the route a target that is alive, in ${owner.address}, and apply. That takes one call. Do not just delete it: its traffic would then follow a wider route, perhaps to the internet.`,
        ),
      ],
      doubts: isDeclared
        ? []
        : ["A table's state lists every route that its refresh saw, so another stack or a person may have made it."],
    };
  });
}

export const routeBlackhole: Cause = {
  name: 'route-blackhole',
  inAudit: ({ subjects }) =>
    subjects
      .filter(isParent)
      .flatMap((parent) => (parent.topic === routes ? blackholesIn(parent as Parent<Route>) : [])),
};
