import { existsSync } from 'node:fs';
import { InputError } from '../model/errors.ts';
import { getRepair } from '../repair/journal.ts';
import { undo } from '../repair/resume.ts';
import { isRemote } from '../terraform/state-source.ts';
import { type Consent, endWith, openSession } from './repair-session.ts';
import { type SourceOptions, sourcesFor } from './sources.ts';

export async function runUndo(id: string, options: SourceOptions & Consent): Promise<void> {
  const given = await sourcesFor(options);
  const repair = await getRepair((await openSession({}, given, {})).context.store, id);
  if (!repair)
    throw new InputError(`No repair ${id} is in the journal. Give the --region and --profile that it was made with`);
  // Only a state shows an apply that made no call, so with none given, those that the repair read are read again.
  const state = repair.revisions
    ?.map(({ source }) => source)
    .filter((source) => isRemote(source) || existsSync(source));
  const hasStates = options.state || given.config.states.length > 0;
  const inputs = hasStates ? given : await sourcesFor({ ...options, state });
  // A local journal holds the repairs of every account and region.
  const scope = { account: repair.finding?.account, region: repair.region };
  const { context, conclude } = await openSession(scope, inputs, options);
  endWith(await conclude(await undo(repair, context)));
}
