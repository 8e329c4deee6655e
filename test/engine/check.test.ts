import { expect, it } from 'vitest';
import { https, https2, legacy } from '../support/rule-stories.ts';
import { change, findingOf } from '../support/story.ts';

const wanted = legacy('a', [https, https2, https2]);

it('says which rules a failing apply will leave cut', async () => {
  const finding = await findingOf('duplicate-in-request', { changes: [change(legacy('a', [https]), wanted)] });
  expect(finding.severity).toBe('critical');
  expect(finding.evidence.at(-1).text).toBe('revoked first, and left cut: ingress tcp 443 from 10.1.0.0/16');
});

it('says nothing of an outage when the failing resource is new', async () => {
  expect((await findingOf('duplicate-in-request', { changes: [change(undefined, wanted)] })).severity).toBe('high');
});
