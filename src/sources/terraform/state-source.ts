import { withoutCredentials } from '../../input/patterns.ts';
export interface S3Source {
  /** `s3://bucket/key` for one state and its workspaces; `s3://bucket/prefix/` for every state under a prefix. */
  s3: string;
  /** The bucket's region. Needed only where the lock table is there too, or to save a redirect. */
  region?: string;
  /** The ARN of a role to read it with. */
  role?: string;
  /** The backend's `workspace_key_prefix`: `env:` by default. */
  workspaceKeyPrefix?: string;
  /** The backend's `dynamodb_table`. */
  lockTable?: string;
}

export interface HcpSource {
  /** `organization/workspace`, where the workspace may have a `*` at either end; or `organization` for them all. */
  hcp: string;
  /** A Terraform Enterprise host: `app.terraform.io` by default. */
  host?: string;
  /** The secret that holds the API token. Without it, the token is Terraform's own for that host. */
  tokenSecret?: string;
}

/** As text: a file, a folder, `-` for stdin, `s3://…`, `hcp://organization/workspace` or `tfe://host/organization/workspace`. */
export type StateSource = string | S3Source | HcpSource;

/** A source given as a URL, in its long form. A path stays text. */
export function parseSource(source: StateSource): StateSource {
  if (typeof source !== 'string') return source;
  if (source.startsWith('s3://')) return { s3: source };
  const [, host, hcp] = /^(?:hcp:\/\/|tfe:\/\/([^/]+)\/)(.+)$/.exec(source) ?? [];
  return hcp ? { hcp, host } : source;
}

export function isRemote(source: StateSource): boolean {
  return typeof parseSource(source) !== 'string';
}

export function nameOfSource(source: StateSource): string {
  if (typeof source === 'string') return source === '-' ? 'standard input' : withoutCredentials(source);
  return withoutCredentials(
    's3' in source ? source.s3 : `${source.host ? `tfe://${source.host}/` : 'hcp://'}${source.hcp}`,
  );
}
