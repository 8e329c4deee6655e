import { channelsOf } from '../notify/channels.ts';
import { ec2Account } from '../sources/account/ec2.ts';
import { eventHistory, lookupHistory } from '../sources/cloudtrail/lookup.ts';
import { statesLister } from '../sources/terraform/listing.ts';
import { statesReader } from '../sources/terraform/states.ts';
import { deployedCore } from './lambda.ts';
import { environment, setting } from './names.ts';
import { sqsQueue } from './queues.ts';
import type { Runtime } from './runtime.ts';
import { stateIndexer } from './state-index.ts';

export function deployedRuntime(): Runtime {
  const core = deployedCore();
  const { config, aws, log, store } = core;
  const listStates = statesLister(config.states, aws, config);
  const lookup = eventHistory(aws);
  const repairQueue = process.env[environment.repairQueue];
  return {
    ...core,
    sources: {
      account: ec2Account(aws),
      states: statesReader(config.states, aws, config),
      history: lookupHistory(
        aws,
        (resource, reason) => log.warn('CloudTrail gave no history', { resource, reason }),
        lookup,
      ),
      ruleQuota: config.ruleQuota,
    },
    listStates,
    index: stateIndexer(listStates, store),
    lookup,
    channels: channelsOf(config, { topic: setting('topic'), aws, slackApi: process.env.SLACK_API_URL }),
    repairs: repairQueue ? sqsQueue(repairQueue, aws) : undefined,
  };
}
