import { uniq } from 'es-toolkit';
import { inOrder } from '../../families/index.ts';
import { byTerraform, type Call, isResourceId } from '../../model/call.ts';
import type { Finding } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Clue } from '../../model/output.ts';
import { remembered } from '../../model/remembered.ts';
import { requestIdPattern } from '../../sources/output/error-text.ts';

export function clueOf(word: string): Clue | undefined {
  const id = word.trim().toLowerCase();
  if (isResourceId(id)) return { resources: [id] };
  const requestId = id.includes('/') ? undefined : requestIdPattern.exec(id)?.[0];
  return requestId ? { requestId, resources: [] } : undefined;
}

export function idsOf({ requestId, resources }: Clue): string[] {
  return requestId ? [requestId, ...resources] : resources;
}

const indexOf = remembered((calls: Call[]) => {
  const named = indexBy(calls, ({ id, requestId = id, resource }) => uniq([id, requestId, resource]));
  const on = (resources: string[]): Call[] => inOrder(resources.flatMap((resource) => named.get(resource) ?? []));
  // The errors that name no resource all share one list of suspects.
  const lastFailuresOn = remembered((suspects: string[]) => [
    ...new Map(
      on(suspects).flatMap((call) => (byTerraform(call) && call.error?.message ? [[call.error.message, call]] : [])),
    ),
  ]);
  return { named, on, lastFailuresOn };
});

/**
 * The calls that a clue stands for. An error may have no request id, or be too new for CloudTrail. Then the latest call
 * that failed in the same words stands for it, since Terraform repeats a failed call on every apply.
 */
export function callsBehind({ requestId, resources, suspects = [], text }: Clue, calls: Call[]): Call[] {
  const { named, on, lastFailuresOn } = indexOf(calls);
  const exact = requestId && named.get(requestId);
  if (exact) return exact;
  if (!text) return on(resources);
  return inOrder(lastFailuresOn(suspects).flatMap(([message, call]) => (text.includes(message) ? call : []))).slice(-1);
}

export function unseen(clues: Clue[], calls: Call[]): Clue[] {
  return clues.filter((clue) => callsBehind(clue, calls).length === 0);
}

/** CloudTrail never says which Terraform resource made a call, but the error does. */
export function withAddresses(calls: Call[], clues: Clue[]): Call[] {
  const addresses = new Map(clues.flatMap((clue) => callsBehind(clue, calls).map((call) => [call, clue.address])));
  return calls.map((call) => (addresses.get(call) ? { ...call, address: addresses.get(call) } : call));
}

export function isAbout({ resource, events }: Finding, ids: Set<string>): boolean {
  return ids.has(resource.id) || events.some(({ id, requestId = id }) => ids.has(id) || ids.has(requestId));
}

/** A finding on the request's resource may be about something else, so it does not answer a request id. */
export function unanswered(clues: Clue[], findings: Finding[]): Clue[] {
  return clues.filter(
    ({ requestId, resources }) =>
      !findings.some((finding) => isAbout(finding, new Set(requestId ? [requestId] : resources))),
  );
}

export const notInHistory = "is not in this account and region's event history, which is minutes late";
