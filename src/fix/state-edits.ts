import { escapeRegExp } from 'es-toolkit';
import { join } from 'shlex';
import type { FixStep } from '../model/finding.ts';
import { providerBefore, type Toolchain, versionBefore } from '../model/toolchain.ts';
import { hclBlock, hclString, isAddress } from './hcl.ts';
import { shell } from './shell.ts';

type Code = FixStep['code'];

export function hcl(...blocks: string[]): Code {
  return { language: 'hcl', text: blocks.join('\n\n') };
}

export function terraformCommand(toolchain: Toolchain | undefined, ...words: string[]): string[] {
  return [toolchain?.flavour === 'opentofu' ? 'tofu' : 'terraform', ...words];
}

/** `import` blocks, which belong in the root module, or the commands before Terraform 1.5. */
export function importCode(imports: { address: string; id: string }[], toolchain?: Toolchain): Code {
  return versionBefore(toolchain?.version, '1.5.0') || !imports.every(({ address }) => isAddress(address))
    ? shell(...imports.map(({ address, id }) => terraformCommand(toolchain, 'import', address, id)))
    : hcl(...imports.map(({ address, id }) => hclBlock('import', { to: address, id: hclString(id) })));
}

/**
 * Before 3.0 the provider imports a group's rules too, as resources that the next apply destroys. A state dates the
 * provider no closer than 3.38, and in between there is nothing for the second command to remove.
 */
export function importGroupCode(address: string, id: string, toolchain?: Toolchain): Code {
  if (!providerBefore(toolchain, '3.38.0')) return importCode([{ address, id }], toolchain);
  const [, module = '', name = '', key = ''] = /^(.*)aws_security_group\.([\w-]+)(\[.*\])?$/.exec(address) ?? [];
  const pattern = `^${escapeRegExp(`${module}aws_security_group_rule.${name}`)}(-[0-9]+)?${escapeRegExp(key)}$`;
  const command = (...words: string[]): string => join(terraformCommand(toolchain, ...words));
  const strays = `${command('state', 'list')} | ${join(['grep', '-E', pattern])}`;
  const forget = `${strays} | tr '\\n' '\\0' | xargs -0 -r ${command('state', 'rm')}`;
  return { language: 'shell', text: `${command('import', address, id)}\n${forget}` };
}

/** `moved` blocks, or the commands before Terraform 1.1. Both addresses must be of one resource type. */
export function moveCode(moves: { from: string; to: string }[], toolchain?: Toolchain): Code {
  return versionBefore(toolchain?.version, '1.1.0') || !moves.every(({ from, to }) => isAddress(from) && isAddress(to))
    ? shell(...moves.map(({ from, to }) => terraformCommand(toolchain, 'state', 'mv', from, to)))
    : hcl(...moves.map(({ from, to }) => hclBlock('moved', { from, to })));
}

/**
 * Takes resources out of the state and leaves them live. `removed` takes no instance key, and OpenTofu rejects its
 * `lifecycle` before 1.10, so the block is for a version where it is sure to work.
 */
export function forgetCode(addresses: string[], toolchain?: Toolchain): Code {
  const since = toolchain?.flavour === 'terraform' ? '1.7.0' : '1.10.0';
  const whole = addresses.every((address) => isAddress(address) && !address.includes('['));
  const keep = hclBlock('lifecycle', { destroy: 'false' });
  return whole && versionBefore(toolchain?.version, since) === false
    ? hcl(...addresses.map((from) => hclBlock('removed', { from }, keep)))
    : shell(terraformCommand(toolchain, 'state', 'rm', ...addresses));
}
