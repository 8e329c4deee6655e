import { inOrder } from '../../families/index.ts';
import { byTerraform, type Call, isResourceId } from '../../model/call.ts';
import type { Finding } from '../../model/finding.ts';
import type { Clue } from '../../model/output.ts';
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

/**
 * The calls that a clue stands for. An error may have no request id, or be too new for CloudTrail. Then the latest call
 * that failed in the same words stands for it, since Terraform repeats a failed call on every apply.
 */
export function callsBehind({ requestId, resources, suspects, text }: Clue, calls: Call[]): Call[] {
  const exact = calls.filter((call) => requestId && [call.requestId, call.id].includes(requestId));
  if (exact.length > 0) return exact;
  if (!text) return calls.filter((call) => resources.includes(call.resource));
  const failedAlike = ({ resource, error }: Call): boolean =>
    Boolean(error?.message && text.includes(error.message) && suspects?.includes(resource));
  return inOrder(calls.filter((call) => byTerraform(call) && failedAlike(call))).slice(-1);
}

export function unseen(clues: Clue[], calls: Call[]): Clue[] {
  return clues.filter((clue) => callsBehind(clue, calls).length === 0);
}

/** CloudTrail never says which Terraform resource made a call, but the error does. */
export function withAddresses(calls: Call[], clues: Clue[]): Call[] {
  const addresses = new Map(clues.flatMap((clue) => callsBehind(clue, calls).map((call) => [call, clue.address])));
  return calls.map((call) => (addresses.get(call) ? { ...call, address: addresses.get(call) } : call));
}

export function isAbout({ resource, events }: Finding, ids: string[]): boolean {
  return (
    ids.includes(resource.id) || events.some(({ id, requestId = id }) => ids.includes(id) || ids.includes(requestId))
  );
}

/** A finding on the request's resource may be about something else, so it does not answer a request id. */
export function unanswered(clues: Clue[], findings: Finding[]): Clue[] {
  return clues.filter(
    ({ requestId, resources }) => !findings.some((finding) => isAbout(finding, requestId ? [requestId] : resources)),
  );
}

export const notInHistory = "is not in this account and region's event history, which is minutes late";
