import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { maxBy } from 'es-toolkit';
import { decodeText } from '../../input/json.ts';
import { readBytes } from '../../input/read.ts';
import { InputError } from '../../model/errors.ts';
import { isUnit, terragruntFile } from '../terraform/folder.ts';
import { compile, membersOf } from './expression.ts';
import { type Attribute, parseHcl } from './syntax.ts';

/** A folder that Terragrunt runs. */
interface Unit {
  file: string;
  /** Where Terragrunt has put the root module, unless the folder is that itself. */
  copy?: string;
  inputs: Map<string, Attribute>;
}

/** Terragrunt copies its own file into the folder that it runs Terraform in. */
function copiesUnder(folder: string): string[] {
  if (isUnit(folder)) return [folder];
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.flatMap((entry) =>
    entry.isDirectory() && !entry.name.startsWith('.') ? copiesUnder(join(folder, entry.name)) : [],
  );
}

export async function unitIn(folder: string): Promise<Unit | undefined> {
  if (!isUnit(folder)) return undefined;
  const file = join(folder, terragruntFile);
  const written = (await parseHcl(decodeText(await readBytes(file)), file)).attributes.get('inputs');
  const members = membersOf(written?.node.firstChild?.firstChild ?? undefined);
  const inputs = new Map(
    members.flatMap(({ key, value }) =>
      written ? [[String(key(() => undefined)), { ...written, node: value, value: compile(value) }]] : [],
    ),
  );
  const hasCode = readdirSync(folder).some(
    (name) => name.endsWith('.tf') && !/^(tfmedic|backend|providers?|versions)\b/.test(name),
  );
  if (hasCode) return { file, inputs };
  const copy = maxBy(copiesUnder(join(folder, '.terragrunt-cache')), (one) => statSync(one).mtimeMs);
  if (!copy) throw new InputError(`Terragrunt has not fetched the module of ${file}. Run terragrunt init there`);
  return { file, copy, inputs };
}
