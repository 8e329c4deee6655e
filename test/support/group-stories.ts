import { call, change, declared, groupId, liveGroup } from './story.ts';

export const web = (more = {}) =>
  declared('group', 'aws_security_group.web', { name: 'web', vpc: 'vpc-1', entries: [], inline: [], ...more });

/** The group that a plan has yet to create. */
export const newWeb = (more = {}) => web({ resource: 'aws_security_group.web', ...more });

export const replaceWeb = (more = {}) =>
  change(web({ description: 'old' }), newWeb({ description: 'new' }), { forcedBy: ['description'], ...more });

export const instance = (more = {}) =>
  declared('workload', 'aws_instance.app', { resource: 'i-01', groups: [groupId], ...more });

export const eni = (more = {}) => ({ id: 'eni-01', groups: [groupId], status: 'in-use', ...more });

export const heldBy = (...interfaces) => ({ groups: [liveGroup([])], interfaces });

export const blockedDelete = (at = 0) => call('delete-group', { at, error: 'DependencyViolation' });
