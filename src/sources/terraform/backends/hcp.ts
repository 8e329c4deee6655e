import { homedir } from 'node:os';
import { join } from 'node:path';
import ky, { HTTPError, type KyInstance, TimeoutError } from 'ky';
import { readSecret } from '../../../aws/secrets.ts';
import type { AwsSettings } from '../../../aws/settings.ts';
import { parseJson } from '../../../input/json.ts';
import { readBytes, readStream } from '../../../input/read.ts';
import { numberOf, objectOf, objectsOf, textOf, type Values } from '../../../input/values.ts';
import { InputError } from '../../../model/errors.ts';
import { second } from '../../../model/time.ts';
import type { HcpSource } from '../state-source.ts';
import { type Backend, inTurn, type StoredState } from './backend.ts';

/** Where Terraform itself looks: the environment, then what `terraform login` saved. */
async function terraformToken(host: string): Promise<string> {
  const variable = `TF_TOKEN_${host.replaceAll('-', '__').replace(/[.:]/g, '_')}`;
  const file = join(
    process.env.APPDATA ?? homedir(),
    process.env.APPDATA ? 'terraform.d' : '.terraform.d',
    'credentials.tfrc.json',
  );
  const saved = async (): Promise<unknown> =>
    objectOf(objectOf(objectOf(parseJson(await readBytes(file), file)).credentials)[host]).token;
  const token = textOf(process.env[variable] ?? (await saved().catch(() => undefined)));
  if (!token) throw new InputError(`there is no token for ${host}: run terraform login, or set ${variable}`);
  return token;
}

const refusals: Record<number, string> = {
  401: 'the token was refused (401)',
  403: 'the token may not read it (403)',
  404: 'it does not exist, or the token may not see it (404)',
  429: 'the server is still throttling requests (429)',
};

/** The library's messages quote the URL, and a download URL is itself a secret. */
function explain(error: unknown): never {
  if (error instanceof InputError) throw error;
  if (error instanceof HTTPError)
    throw new InputError(refusals[error.response.status] ?? `the server answered ${error.response.status}`);
  const timedOut = error instanceof TimeoutError || (error as Error).name === 'TimeoutError';
  throw new InputError(
    timedOut ? 'the server did not answer in time' : 'the server could not be reached or understood',
  );
}

function stateOf(api: KyInstance, origin: string, name: string, workspace: Values, timeout: number): StoredState[] {
  const version = textOf(objectOf(objectOf(objectOf(workspace.relationships)['current-state-version']).data).id);
  async function fetch(): ReturnType<StoredState['fetch']> {
    const { data } = await api(`${origin}/api/v2/workspaces/${workspace.id}/current-state-version`).json<Values>();
    const attributes = objectOf(objectOf(data).attributes);
    const url = new URL(String(attributes['hosted-state-download-url']), origin);
    // The token goes to this host alone. A redirect to another drops it by itself.
    const headers = url.origin === origin ? {} : { authorization: undefined };
    const size = numberOf(attributes.size);
    const open = async () =>
      (await api(url, { headers, signal: AbortSignal.timeout(8 * timeout) })).body as AsyncIterable<Uint8Array>;
    return {
      bytes: await inTurn(size, async () => readStream(await open(), name, size)),
      writtenAt: Date.parse(String(attributes['created-at'])) || undefined,
    };
  }
  const lock = async () => (objectOf(workspace.attributes).locked === true ? {} : undefined);
  return version ? [{ name, version, lock, fetch: () => fetch().catch(explain) }] : [];
}

/** Workspaces of HCP Terraform or Terraform Enterprise. Only a host on loopback is spoken to without TLS. */
export function hcpBackend(
  { hcp, host = 'app.terraform.io', tokenSecret }: HcpSource,
  aws: AwsSettings,
  timeout = 15 * second,
): Backend {
  const [organization = '', pattern = '*'] = hcp.replace(/\/$/, '').split('/');
  const origin = `${/^(localhost|127\.0\.0\.1)(:\d+)?$/.test(host) ? 'http' : 'https'}://${host}`;
  const prefix = host === 'app.terraform.io' ? 'hcp://' : `tfe://${host}/`;
  const workspacesUrl = `${origin}/api/v2/organizations/${encodeURIComponent(organization)}/workspaces`;

  async function list(api: KyInstance, page: number): Promise<Values[]> {
    const searchParams = {
      'page[number]': page,
      'page[size]': 100,
      ...(pattern !== '*' && { 'search[wildcard-name]': pattern }),
    };
    const { data, meta } = await api(workspacesUrl, { searchParams }).json<Values>();
    const next = objectOf(objectOf(meta).pagination)['next-page'];
    return [...objectsOf(data), ...(typeof next === 'number' && next > page ? await list(api, next) : [])];
  }

  async function states(): Promise<StoredState[]> {
    const token = await (tokenSecret ? readSecret(tokenSecret, aws) : terraformToken(host));
    const api = ky.create({
      headers: { authorization: `Bearer ${token}` },
      timeout,
      retry: { limit: 4, maxRetryAfter: timeout },
    });
    const named = async (): Promise<Values[]> => [
      objectOf((await api(`${workspacesUrl}/${encodeURIComponent(pattern)}`).json<Values>()).data),
    ];
    const workspaces = await (pattern.includes('*') ? list(api, 1) : named()).catch(explain);
    return workspaces.flatMap((workspace) =>
      stateOf(api, origin, `${prefix}${organization}/${objectOf(workspace.attributes).name}`, workspace, timeout),
    );
  }
  return states;
}
