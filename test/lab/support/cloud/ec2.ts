import { Mutex, unionBy } from 'es-toolkit';
import type { Clock } from './clock.ts';
import { networkAcls } from './network-acls.ts';
import { askMoto, Ec2Error, errorXml, parseQuery, resultXml, toTag } from './query.ts';
import { routeTables } from './route-tables.ts';
import { securityGroups } from './security-groups.ts';
import { toRecord } from './trail.ts';
import { vpnConnections } from './vpn-connections.ts';

const authorization =
  'AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/ec2/aws4_request, SignedHeaders=host, Signature=0';

/** EC2 in us-east-1: moto, with its gaps filled, and a CloudTrail record of each write. */
export async function createEc2(motoUrl: string, clock: Clock) {
  const moto = (Action, params = {}) =>
    askMoto(motoUrl, authorization, String(new URLSearchParams({ Action, Version: '2016-11-15', ...params })));
  const groups = securityGroups(moto);
  const vpns = vpnConnections(clock, moto);
  const tables = routeTables(moto);
  const acls = networkAcls(moto);
  await groups.refresh();

  const retag = (edit) => (params, forward) => {
    const [id] = params.ResourceId;
    const owner = { sgr: groups.ruleOf, vpn: vpns.connectionOf }[id.split('-')[0]]?.(id);
    if (!owner) return forward();
    owner.tagSet = edit(owner.tagSet, params.Tag.map(toTag));
    return { return: true };
  };
  const actions = {
    ...groups.actions,
    ...vpns.actions,
    ...tables.actions,
    ...acls.actions,
    CreateTags: retag((tags, added) => unionBy(added, tags, ({ key }) => key)),
    DeleteTags: retag((tags, removed) => tags.filter((tag) => !removed.some(({ key }) => key === tag.key))),
  };

  const records = [];
  const hooks = {
    /** Returns true for a call that IAM is to refuse. */
    denies: (_call): boolean => false,
    /** Runs after each write, before any other call is served. */
    afterWrite: (_record): void => {},
  };

  async function answer(request) {
    const { Action: action, Version, ...params } = parseQuery(request.body);
    const call = { ...request, action, params };
    const forward = () => askMoto(motoUrl, authorization, request.body);
    const outcome = { requestId: crypto.randomUUID(), time: clock.now() };
    try {
      if (hooks.denies(call))
        throw new Ec2Error('UnauthorizedOperation', 'You are not authorized to perform this operation.');
      outcome.result = await (actions[action] ? actions[action](params, forward) : forward());
    } catch (error) {
      if (!(error instanceof Ec2Error)) throw error;
      outcome.error = error;
    }
    if (!/^(Describe|Get)/.test(action)) {
      records.push(toRecord(call, outcome));
      hooks.afterWrite(records.at(-1));
    }
    const { requestId, result, error } = outcome;
    const headers = { 'content-type': 'text/xml', 'x-amzn-requestid': requestId };
    return error
      ? { status: 400, headers, body: errorXml(error, requestId) }
      : { status: 200, headers, body: resultXml(action, requestId, result) };
  }

  const oneAtATime = new Mutex();
  async function serve(request) {
    await oneAtATime.acquire();
    return answer(request).finally(() => oneAtATime.release());
  }

  return { serve, records, hooks, groups, vpns, tables, acls };
}
