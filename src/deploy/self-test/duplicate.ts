import {
  AuthorizeSecurityGroupIngressCommand,
  EC2Client,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import { clientConfig } from '../../aws/settings.ts';
import { failed, type RoleReport } from '../../guard/checks.ts';
import { getWatch } from '../../guard/watch.ts';
import { InputError } from '../../model/errors.ts';
import { minute, second } from '../../model/time.ts';
import { getFinding, getFindings, type Told } from '../../store/findings.ts';
import { loadCalls } from '../../store/history.ts';
import { makeGroup } from './scratch.ts';
import { answerTo, awaited, step, type Trial } from './trial.ts';

/** The discard port, from an address that is set aside for documentation. */
const IpPermissions = [{ IpProtocol: 'tcp', FromPort: 9, ToPort: 9, IpRanges: [{ CidrIp: '192.0.2.1/32' }] }];

/** Gives the request id of the call that fails. Its user agent makes the guard take it for Terraform's. */
async function causeDuplicate(trial: Trial, GroupId: string): Promise<string | undefined> {
  const authorize = (customUserAgent: string) =>
    answerTo(
      new EC2Client({ ...clientConfig(trial.aws), customUserAgent }).send(
        new AuthorizeSecurityGroupIngressCommand({ GroupId, IpPermissions }),
      ),
    );
  const onceKnown = async () => {
    const answer = await authorize('tfmedic');
    return answer.code !== 'InvalidGroup.NotFound' && answer;
  };
  const first = await awaited(trial, minute, onceKnown, 'EC2 does not know the new group.');
  const { code, requestId } = first.code ? first : await authorize('tfmedic-self-test');
  if (first.code || code !== 'InvalidPermission.Duplicate')
    throw new InputError(`EC2 answered ${code ?? 'with no error'} to the ${first.code ? 'first' : 'second'} rule.`);
  return requestId;
}

async function reachChannels(trial: Trial, id: string, channels: string[], word: string, has: (told: Told) => boolean) {
  for (const name of channels) {
    const isTold = async () => {
      const told = (await getFinding(trial.store, id))?.told[name];
      return told && has(told);
    };
    const fault = 'The log of tfmedic-diagnose says why it refuses.';
    await step(trial, name, () =>
      awaited(trial, 2 * minute, isTold, fault).then(() => `Took the ${word}, marked as a test`),
    );
  }
}

/** Follows a real duplicate from EC2 to the channels, and then its end. It stops at the first link that fails. */
export async function followDuplicate(trial: Trial, guard: Omit<RoleReport, 'checks'>, vpc?: string): Promise<void> {
  const { store, aws } = trial;
  const { channels = [], settleSeconds = 60 } = guard;
  const look = 3 * minute + 1.5 * settleSeconds * second;
  let [group, id] = ['', ''];
  let request: string | undefined;

  async function duplicate(): Promise<string> {
    group = await makeGroup(trial, vpc);
    request = await causeDuplicate(trial, group);
    return `EC2 refused the same rule twice on ${group}`;
  }

  async function event(): Promise<string> {
    const stored = async () => (await loadCalls(store, group)).find(({ requestId }) => requestId === request);
    const fault = 'The trail, the rule tfmedic-calls, the events queue or tfmedic-record does not pass the call on.';
    const { error, caller } = await awaited(trial, 5 * minute, stored, fault);
    if (!error || !caller.isTest) throw new InputError(`It arrived without its ${error ? 'user agent' : 'error'}.`);
    return 'It came through EventBridge into the table';
  }

  async function diagnosis() {
    const opened = async () => (await getFindings(store, (await getWatch(store, group))?.findings ?? []))[0];
    const { finding } = await awaited(trial, look, opened, 'The diagnose queue or tfmedic-diagnose does not judge it.');
    id = finding.id;
    if (finding.cause === 'unexplained-failure')
      return failed('diagnosis', 'The failure was not known for a duplicate.');
    return `Finding ${id}, ${finding.cause}`;
  }

  async function resolution(): Promise<string> {
    await new EC2Client(clientConfig(aws)).send(
      new RevokeSecurityGroupIngressCommand({ GroupId: group, IpPermissions }),
    );
    const ended = async () => (await getFinding(store, id))?.resolved;
    const fault = 'tfmedic-sweep or its schedule does not notice that the rule is gone.';
    const { reason } = await awaited(trial, 10 * minute + 2 * look, ended, fault);
    if (reason !== 'gone') throw new InputError(`The finding was closed as ${reason}, and not seen to be gone.`);
    return 'The rule was revoked, and the guard saw that by itself';
  }

  for (const [name, take] of Object.entries({ duplicate, event, diagnosis }))
    if (!(await step(trial, name, take))) return;
  await reachChannels(trial, id, channels, 'finding', ({ count }) => count > 0);
  if (await step(trial, 'resolution', resolution))
    await reachChannels(trial, id, channels, 'resolution', (told) => told.resolved);
}
