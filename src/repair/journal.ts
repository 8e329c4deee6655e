import { resolve } from 'node:path';
import type { StateInfo } from '../model/declaration.ts';
import type { Finding, Remedy, Resource } from '../model/finding.ts';
import { day } from '../model/time.ts';
import { isRemote } from '../sources/terraform/state-source.ts';
import type { Store } from '../store/store.ts';
import type { Step } from './step.ts';

/** The statuses in which there are steps to take. */
export type Phase = 'running' | 'finishing' | 'rolling-back' | 'undoing';

/** `waiting`: its stand-ins are live until the next apply. */
export type Status = Phase | 'waiting' | 'finished' | 'rolled-back' | 'undone' | 'stopped';

/** Where a state is, and how far it had come. */
export type Revision = Pick<StateInfo, 'lineage' | 'serial'> & { source: string };

export interface Repair {
  /** The digest of the call that it answers, and the attempt: `3f2a9c1b-1`. */
  id: string;
  kind: Exclude<Remedy['kind'], 'remove-stand-ins'>;
  resource: Resource;
  region?: string;
  /** With the remedy that is being made. Absent for a repair that is known only from its stand-ins. */
  finding?: Finding;
  automatic: boolean;
  status: Status;
  /** What its last phase does, or why that stopped. */
  text: string;
  /** Those of its last phase, which a person has accepted. */
  risks?: string[];
  /** Steps with a risk were left out. */
  partial?: boolean;
  /** The resource whose rules are handed over. */
  oldOwner?: { address: string; state: string };
  startedAt: number;
  updatedAt: number;
  /** The time of the last call that was on record at its start. */
  lastCallAt: number;
  /** The states that held the resource at its start. */
  revisions?: Revision[];
  /** Of all its phases. The first `sent` may have reached EC2, and those from `phaseStart` on are the last phase's. */
  steps: Step[];
  phaseStart: number;
  sent: number;
}

export interface Journal {
  /** Those on the resource, oldest first. */
  repairs: Repair[];
  /** Changes the repair and stores it. False when another run has written it since it was read. */
  save(repair: Repair, changes: Partial<Repair>): Promise<boolean>;
}

const partition = 'repairs';
const keptFor = 90 * day;

export function revisionOf({ name, lineage, serial }: StateInfo): Revision {
  return { source: isRemote(name) ? name : resolve(name), lineage, serial };
}

export const stepsSent = ({ steps, sent }: Repair): Step[] => steps.slice(0, sent);

export function isUnfinished({ status }: Repair): boolean {
  return !['finished', 'rolled-back', 'undone', 'stopped'].includes(status);
}

export function isOverdue({ finding, startedAt }: Repair): boolean {
  return finding !== undefined && Date.now() - startedAt > day;
}

export async function listRepairs(store: Store): Promise<Repair[]> {
  return (await store.list<Repair>(partition)).map(({ value }) => value);
}

export async function getRepair(store: Store, id: string): Promise<Repair | undefined> {
  return (await store.get<Repair>({ partition, key: id }))?.value;
}

export async function openJournal(store: Store, resource: string): Promise<Journal> {
  const items = (await store.list<Repair>(partition)).filter(({ value }) => value.resource.id === resource);
  const revisions = new Map(items.map(({ key, revision }) => [key, revision]));
  return {
    repairs: items.map(({ value }) => value).sort((a, b) => a.startedAt - b.startedAt),
    async save(repair, changes) {
      Object.assign(repair, changes, { updatedAt: Date.now() });
      const ifRevision = revisions.get(repair.id) ?? null;
      const expiresAt = isUnfinished(repair) ? undefined : Date.now() + keptFor;
      const revision = await store.put({ partition, key: repair.id }, repair, { ifRevision, expiresAt });
      if (revision) revisions.set(repair.id, revision);
      return revision !== undefined;
    },
  };
}
