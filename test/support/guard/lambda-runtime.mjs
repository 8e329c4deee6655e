// Stands for Lambda's runtime: loads one bundle, and invokes it for each message from the parent process.
import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';

const realNow = Date.now;
let clockOffset = 0;
Date.now = () => realNow() + clockOffset;

const loading = import(pathToFileURL(process.argv[2]));

process.on('message', async ({ payload, offset }) => {
  clockOffset = offset;
  const { handler } = await loading;
  const context = {
    awsRequestId: randomUUID(),
    functionName: 'tfmedic',
    invokedFunctionArn: 'arn:aws:lambda:us-east-1:123456789012:function:tfmedic',
    getRemainingTimeInMillis: () => Number(process.env.REMAINING_MS ?? 900_000),
  };
  const answer = await handler(payload, context).then(
    (result) => ({ result }),
    (error) => {
      console.error(inspect(error, { depth: 8 }));
      return { error: error.message };
    },
  );
  process.send(answer);
});
process.on('disconnect', () => process.exit());
