import { channelsOf } from '../notify/channels.ts';
import { ec2Account } from '../sources/account/ec2.ts';
import { lookupHistory } from '../sources/cloudtrail/lookup.ts';
import { statesReader } from '../sources/terraform/states.ts';
import { deployedCore } from './lambda.ts';
import { environment, setting } from './names.ts';
import { sqsQueue } from './queues.ts';
import type { Runtime } from './runtime.ts';

export function deployedRuntime(): Runtime {
  const core = deployedCore();
  const { config, aws, log } = core;
  const repairQueue = process.env[environment.repairQueue];
  return {
    ...core,
    sources: {
      account: ec2Account(aws),
      states: statesReader(config.states, aws, config),
      history: lookupHistory(aws, (resource, reason) => log.warn('CloudTrail gave no history', { resource, reason })),
      ruleQuota: config.ruleQuota,
    },
    channels: channelsOf(config, { topic: setting('topic'), aws }),
    repairs: repairQueue ? sqsQueue(repairQueue, aws) : undefined,
  };
}
