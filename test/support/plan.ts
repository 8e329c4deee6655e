import { planDocument } from '../../src/cli/folder.ts';
import { planOf } from '../../src/sources/terraform/plan.ts';

export const readPlan = async (file, code) => planOf(await planDocument(file, [], undefined, {}), file, code);
