import { onTestFinished, vi } from 'vitest';
import { serve } from '../support/http-server.ts';

const members = (items) =>
  items
    .map(
      (item) =>
        `<member>${Object.entries(item)
          .map(([name, value]) => `<${name}>${value}</${name}>`)
          .join('')}</member>`,
    )
    .join('');

export const refusal = (message) => ({
  error: `<Error><Code>ValidationError</Code><Message>${message}</Message></Error>`,
});
export const missing = refusal('Stack with id tfmedic does not exist');
export const eventsXml = (...events) => `<StackEvents>${members(events)}</StackEvents>`;

export function stacksXml(...stacks) {
  const described = stacks.map(({ name, status = 'CREATE_COMPLETE', outputs = {} }) => ({
    StackName: name,
    StackId: `id-of-${name}`,
    StackStatus: status,
    Outputs: members(Object.entries(outputs).map(([OutputKey, OutputValue]) => ({ OutputKey, OutputValue }))),
  }));
  return `<Stacks>${members(described)}</Stacks>`;
}

/** For the rest of the test, CloudFormation answers with the XML, or the refusal, that `answer` gives. */
export async function fakeCloudFormation(answer) {
  const server = await serve(({ body }) => {
    const form = new URLSearchParams(body);
    const [action, result] = [form.get('Action'), answer(form)];
    if (result.error) return { status: 400, body: `<ErrorResponse>${result.error}</ErrorResponse>` };
    return { body: `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>` };
  });
  vi.stubEnv('AWS_ENDPOINT_URL_CLOUDFORMATION', server.url);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return server.close();
  });
}
