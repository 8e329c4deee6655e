import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Call } from '../model/call.ts';
import { indexBy } from '../model/index-by.ts';
import { day } from '../model/time.ts';
import type { Report } from '../report/report.ts';
import { localStore } from '../store/local.ts';

export const localFolder = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'tfmedic');

const partition = 'printed';
/** Each is a write to the disk. */
const mostKept = 20;

/** Keeps the calls behind the worst findings that can be repaired, since its id is all that `repair` will be given. */
export async function remember({ findings, evidence }: Report): Promise<void> {
  const repairable = findings.filter(({ remedies, conceals }) => remedies.length > 0 && !conceals).slice(0, mostKept);
  if (repairable.length === 0) return;
  const subjects = indexBy(
    evidence.flatMap((one) => one.subjects),
    ({ id }) => [id],
  );
  const store = localStore(localFolder());
  const put = (key: string, calls?: Call[]) =>
    calls && store.put({ partition, key }, calls, { expiresAt: Date.now() + day });
  // A home that cannot be written must not cost the report.
  await Promise.allSettled(
    repairable.map(({ id, resource }) =>
      put(
        id,
        subjects.get(resource.id)?.flatMap(({ calls }) => calls),
      ),
    ),
  );
}

export async function recall(finding: string): Promise<Call[] | undefined> {
  return (await localStore(localFolder()).get<Call[]>({ partition, key: finding }))?.value;
}
