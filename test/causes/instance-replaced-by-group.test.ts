import { causeTable } from '../support/cause-table.ts';
import { instance, replaceWeb } from '../support/group-stories.ts';
import { change } from '../support/story.ts';

const replaced = (more = {}, app = instance()) =>
  change(app, { ...app, groups: [] }, { forcedBy: ['security_groups'], ...more });
const updated = replaced({ action: 'update', forcedBy: [], changed: ['vpc_security_group_ids'] });

causeTable('instance-replaced-by-group', {
  raises: {
    'security_groups differs': { changes: [replaced()] },
    'security_groups is unknown': { changes: [replaceWeb(), replaced({ unknown: ['security_groups'] })] },
  },
  lookAlikes: {
    'the instance is updated and the group replaced': [
      'group-replaced-while-in-use',
      { changes: [replaceWeb(), updated] },
    ],
  },
  silent: {
    'a new image replaces the instance': { changes: [replaced({ forcedBy: ['ami'], unknown: ['security_groups'] })] },
    'the groups change in place': { changes: [updated] },
  },
});
