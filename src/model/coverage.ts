import type { Scope } from './call.ts';

/** Something that a command could not judge. */
export interface Unchecked {
  what: string;
  reason: string;
  /** The Terraform resources that it stands for. */
  addresses?: string[];
  /** It was asked for, so the command has not done its job. Without this it fails only under `--strict`. */
  fails?: boolean;
}

/** What a command did judge. */
export interface Coverage {
  /** Groups, VPN connections, customer gateways, route tables, subnets and network ACLs. */
  resources: number;
  scopes: (Scope & { resources: number; accountRead: boolean })[];
  /** The plan, which carries a state of its own. That is not among `states`. */
  plan?: string;
  states: string[];
  statesLeftOut: { name: string; reason: string }[];
  /** The folder of the Terraform source. */
  source?: string;
}

/** Such as `123456789012 eu-west-1`. */
export function describeScope({ account, region }: Scope): string {
  return [account, region].filter(Boolean).join(' ') || 'the account';
}
