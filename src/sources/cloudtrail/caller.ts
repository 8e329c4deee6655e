import { validate } from 'compare-versions';
import { field, text } from '../../input/fields.ts';
import type { Caller } from '../../model/call.ts';
import { type Toolchain, versionBefore } from '../../model/toolchain.ts';

type Client = Pick<Caller, 'kind' | 'tool' | 'toolchain' | 'isTest'>;

/** The provider changed the shape of its user agent at known versions, which dates one that gives no version. */
function providerBounds(agent: string, version: string | undefined): Toolchain {
  if (agent.includes('terraform-provider-aws/')) {
    if (agent.includes('aws-sdk-go-v2/')) return { providerFrom: '5.46.0' };
    return agent.startsWith('aws-sdk-go/')
      ? { providerFrom: '3.28.0', providerBelow: '3.37.0' }
      : { providerFrom: '3.37.0' };
  }
  if (agent.includes('(+https://www.terraform.io)')) return { providerFrom: '2.30.0', providerBelow: '3.28.0' };
  return versionBefore(version, '0.13.0') ? { providerBelow: '2.30.0' } : {};
}

function terraformClient(agent: string, product: string, stated?: string): Client {
  const bounds = providerBounds(agent, stated);
  // Before 2.30 the provider gave the version of the library compiled into it, not that of the program running it.
  const version = bounds.providerBelow === '2.30.0' ? undefined : stated;
  const provider = /terraform-provider-aws\/v?(\S+)/.exec(agent)?.[1];
  const isOpenTofu = product === 'OpenTofu';
  const name = [isOpenTofu ? product : 'Terraform', version].filter(Boolean).join(' ');
  const toolchain: Toolchain = { flavour: isOpenTofu ? 'opentofu' : undefined, version };
  return provider && validate(provider)
    ? { kind: 'terraform', tool: `${name}, AWS provider ${provider}`, toolchain: { ...toolchain, provider } }
    : { kind: 'terraform', tool: name, toolchain: { ...toolchain, ...bounds } };
}

/** These run Terraform's provider and carry its name too. */
const providerHosts: [RegExp, Client][] = [
  [/crossplane|upbound-provider/i, { kind: 'crossplane', tool: 'Crossplane' }],
  [/Pulumi|HashiCorp\/1\.0 Terraform\/( |$)/, { kind: 'pulumi', tool: 'Pulumi' }],
];

const consoleClient: Client = { kind: 'person', tool: 'console' };

const otherClients: [RegExp, Client][] = [
  [/\btfmedic-self-test\b/, { kind: 'terraform', tool: 'tfmedic doctor --self-test', isTest: true }],
  [/\btfmedic\b/, { kind: 'guard', tool: 'tfmedic' }],
  [/^aws-cli\//, { kind: 'person', tool: 'AWS CLI' }],
  [/^AWSPowerShell/, { kind: 'person', tool: 'AWS Tools for PowerShell' }],
  [/^(console|signin)\.|^Mozilla\/|^EC2ConsoleFrontend|^AWS-?Console/i, consoleClient],
  [/k8s\.aws|kubernetes/i, { kind: 'program', tool: 'Kubernetes controller' }],
  [/ansible/i, { kind: 'program', tool: 'Ansible' }],
  [/CloudCustodian/, { kind: 'program', tool: 'Cloud Custodian' }],
];

/** Undefined where the user agent names nothing but an SDK or a service. */
function clientOf(userAgent: string): Client | undefined {
  const agent = userAgent.replace(/^\[(.*)\]$/, '$1');
  const among = (clients: [RegExp, Client][]): Client | undefined => clients.find(([mark]) => mark.test(agent))?.[1];
  const [, product, version] = /(?:^|\s)([Tt]erraform|OpenTofu)\/(\d+\.\d+(?:\.\d+)?)?/.exec(agent) ?? [];
  return among(providerHosts) ?? (product ? terraformClient(agent, product, version) : among(otherClients));
}

const isService = (name: string | undefined): boolean => /^[\w.-]+\.amazonaws\.com$|^AWS Internal$/.test(name ?? '');

/** What an SDK or Terragrunt makes up, which says nothing of who is behind it. */
const isGenerated = (sessionName: string): boolean => /\d{9,}$|^i-[0-9a-f]+$/.test(sessionName);

export function callerOf(record: Record<string, unknown>): Caller {
  const identity = record.userIdentity;
  const agent = text(record, 'userAgent') ?? '';
  const invokedBy = text(identity, 'invokedBy');
  const session = text(identity, 'arn') ?? invokedBy ?? text(identity, 'principalId') ?? 'unknown';
  const [, role, sessionName = ''] = /:assumed-role\/([^/]+)\/(.+)$/.exec(session) ?? [];
  const issuer = text(field(field(identity, 'sessionContext'), 'sessionIssuer'), 'arn');
  const principal = issuer ?? session.replace(/:sts:(.*):assumed-role\/([^/]+).*/, ':iam:$1:role/$2');

  const actingService = invokedBy !== 'AWS Internal' && isService(invokedBy) ? invokedBy : undefined;
  const fromConsole = !actingService && text(record, 'sessionCredentialFromConsole') === 'true';
  const client = clientOf(agent) ?? (fromConsole ? consoleClient : undefined);
  const service = client ? undefined : [actingService, agent].find(isService);
  if (service) return { kind: 'service', name: service, principal, session };

  // People share a role, and their sessions carry their names. A pipeline is known by its role.
  const isPersonal = client?.kind === 'person' || role?.startsWith('AWSReservedSSO_');
  const ownName = role && isPersonal && !isGenerated(sessionName) ? sessionName : role;
  const name = ownName ?? text(identity, 'userName') ?? session.replace(/.*[:/]/, '');
  return { ...(client ?? { kind: 'program', tool: /^\[?([\w.-]+)/.exec(agent)?.[1] }), name, principal, session };
}
