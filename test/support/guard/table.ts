import { once } from 'node:events';
import { CreateTableCommand, DynamoDBClient, paginateScan } from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { offlineEnv } from '../offline-env.ts';

export const tableName = 'tfmedic';

/** The stack's table, in dynalite on loopback. */
export async function startTable() {
  const server = dynalite({ createTableMs: 0 });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const credentials = { accessKeyId: offlineEnv.AWS_ACCESS_KEY_ID, secretAccessKey: offlineEnv.AWS_SECRET_ACCESS_KEY };
  const client = new DynamoDBClient({ endpoint: url, region: offlineEnv.AWS_REGION, credentials });
  await client.send(
    new CreateTableCommand({
      TableName: tableName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [
        { AttributeName: 'pk', KeyType: 'HASH' },
        { AttributeName: 'sk', KeyType: 'RANGE' },
      ],
    }),
  );
  return {
    url,
    client,
    async rows() {
      const rows = [];
      for await (const { Items } of paginateScan({ client }, { TableName: tableName })) rows.push(...Items);
      return rows;
    },
    async close() {
      client.destroy();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
