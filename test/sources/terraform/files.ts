import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const samples = '../shared/samples/terraform';

/** A folder of these files, which goes when the test ends. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}

export const fileWith = (content) => join(folderWith({ file: content }), 'file');

/** The text of a state that holds one group. */
export const stateWithGroup = (id) =>
  JSON.stringify({
    version: 4,
    resources: [{ mode: 'managed', type: 'aws_security_group', name: 'a', instances: [{ attributes: { id } }] }],
  });

/** What `terraform init` notes of a backend. */
export const backend = (type, config) => ({
  '.terraform/terraform.tfstate': { version: 3, backend: { type, config } },
});
