import { expect, it } from 'vitest';
import { providerScopes } from '../../../src/sources/terraform/providers.ts';

const stated = (value) => ({ constant_value: value });
const role = [{ role_arn: stated('arn:aws:iam::222222222222:role/ci') }];
const made = (provider, place) => ({
  provider,
  type: 'aws_security_group',
  before: { arn: `arn:aws:ec2:${place}:x` },
  after: {},
});
const [home, away] = ['us-east-1:111111111111', 'us-east-1:222222222222'];

it.each([
  ['its own resources', { aws: {} }, [made('aws', home)], 'aws', home],
  ['a resource at its old address', { aws: {} }, [made(undefined, home)], 'aws', home],
  ['a module that inherits it', { aws: {} }, [made('aws', home)], 'module.app:aws', home],
  ['its role', { aws: {}, 'aws.b': { region: stated('us-east-1'), assume_role: role } }, [], 'aws.b', away],
  [
    'the same login',
    { aws: {}, 'aws.eu': { region: stated('eu-west-1') } },
    [made('aws', home)],
    'aws.eu',
    'eu-west-1:111111111111',
  ],
  [
    "nothing of another provider's",
    { aws: { region: stated('us-east-1') }, 'aws.b': { region: stated('us-east-1'), assume_role: role } },
    [made(undefined, away)],
    'aws',
    'us-east-1:undefined',
  ],
  ['nothing, under another profile', { aws: {}, 'aws.b': { profile: stated('b') } }, [], 'aws.b', undefined],
  [
    'nothing, with a region in a local',
    { aws: {}, 'aws.b': { region: { references: ['local.b'] } } },
    [],
    'aws.b',
    undefined,
  ],
])('places a provider by %s', (_, providers, resources, provider, place) => {
  const provider_config = Object.fromEntries(
    Object.entries(providers).map(([key, expressions]) => [key, { expressions }]),
  );
  const scope = providerScopes({ configuration: { provider_config } }, resources)(provider);
  expect(scope && `${scope.region}:${scope.account}`).toBe(place);
});
