import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { copiesOf } from '../data/copies.ts';
import { guardOver, invocation } from '../guard.ts';
import { againstNothing, type Result, type Rows, rowsFor } from '../row.ts';
import { cli, printing, save } from '../trial.ts';

const story = '../shared/network/default-acl-and-standalone';

/** A guard over this many VPCs, each with a route table, and a network ACL that has two owners. */
async function guardOverCopies(count: number) {
  const files = new Map(copiesOf(story, count).map(([name, text]) => [name, text()]));
  const state = save(`network-${count}.tfstate`, files.get('main.tfstate') ?? '');
  const guard = await guardOver([], [], { states: [state] });
  const answers = [...files].flatMap(([name, text]) => (name.startsWith('after/') ? JSON.parse(text) : []));
  Object.assign(guard.ec2, { data: Object.assign({}, ...answers) });
  return { guard, state };
}

async function liveAudit(count: number): Promise<Result> {
  const { guard, state } = await guardOverCopies(count);
  const auditing = printing(cli('audit', '--state', state), 1, `\n${count} finding`, guard.env);
  return againstNothing(auditing);
}

async function auditFunction(count: number): Promise<Result> {
  const { guard } = await guardOverCopies(count);
  const auditing = invocation(guard, 'audit', {}, (summary) => assert.equal(Reflect.get(summary, 'opened'), count));
  return againstNothing(auditing);
}

const sizes: Record<string, number> = existsSync(story) ? { '1 VPC': 1, '300 VPCs': 300 } : {};

export const networkRows: Rows = {
  ...rowsFor('live audit of routes and ACLs', sizes, liveAudit),
  ...rowsFor('audit function on routes and ACLs', sizes, auditFunction),
};
