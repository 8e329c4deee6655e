import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isPlainObject, mapValues, range } from 'es-toolkit';

// biome-ignore lint/suspicious/noExplicitAny: recorded JSON, which is only copied
type Json = any;

const ids = /\b(?:sgr?|sgrule|vpn|cgw|vgw|rtb|rtbassoc|acl|subnet|eni|nat|igw|vpc|i)-[0-9a-f]{7,17}(?![0-9a-f])/g;
const uuids = /\b[0-9a-f]{8}(?=(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/g;
const addresses = /^[^\w\n]*(?:with )?(?=(?:module|data|aws_\w+)\.\S+[:,])/gm;

const hex = (copy: number, width: number): string => copy.toString(16).padStart(width, '0');
const moduleOf = (copy: number): string => `module.copy[${copy}]`;
const inCopy = (copy: number, address?: string): string => [moduleOf(copy), address].filter(Boolean).join('.');

const withNewUuids = (text: string, copy: number): string =>
  text.replace(uuids, (start) => start.slice(0, 4) + hex(copy, 4));
const withNewIds = (text: string, copy: number): string =>
  withNewUuids(text, copy).replace(ids, (id) => id.slice(0, -4) + hex(copy, 4));

/** The lists of all copies, end to end. Anything else is the first one's. */
function joined(copies: Json[]): Json {
  return mapValues(copies[0], (value, key) => (Array.isArray(value) ? copies.flatMap((one) => one[key]) : value));
}

function rehoused(value: Json, copy: number): Json {
  if (Array.isArray(value)) return value.map((item) => rehoused(item, copy));
  if (!isPlainObject(value)) return value;
  return mapValues(value, (member, key) => {
    if (/^(address|previous_address|module_address)$/.test(String(key))) return inCopy(copy, member);
    return /^(resources|child_modules)$/.test(String(key)) ? rehoused(member, copy) : member;
  });
}

/** One module with `count`, whose every instance is the story's root module. */
function planOf(copies: Json[]): Json {
  const [first] = copies;
  const valuesOf = (pick: (plan: Json) => Json): Json => ({
    root_module: {
      child_modules: copies.map((plan, copy) => ({
        ...rehoused(pick(plan)?.root_module, copy),
        address: moduleOf(copy),
      })),
    },
  });
  const changes = (key: string): Json[] =>
    copies.flatMap((plan, copy) =>
      (plan[key] ?? []).map((change: Json) => ({ module_address: moduleOf(copy), ...rehoused(change, copy) })),
    );
  const call = { source: './copy', count_expression: { constant_value: copies.length } };
  return {
    ...first,
    planned_values: valuesOf((plan) => plan.planned_values),
    prior_state: first.prior_state && { ...first.prior_state, values: valuesOf((plan) => plan.prior_state.values) },
    resource_changes: changes('resource_changes'),
    resource_drift: changes('resource_drift'),
    configuration: {
      ...first.configuration,
      root_module: { module_calls: { copy: { ...call, module: first.configuration?.root_module } } },
    },
  };
}

function stateOf(copies: Json[]): Json {
  const resourcesOf = ({ resources }: Json, copy: number): Json[] =>
    resources.map((resource: Json) => ({ ...resource, module: inCopy(copy, resource.module) }));
  return { ...copies[0], resources: copies.flatMap(resourcesOf) };
}

const filesIn = (story: string): string[] =>
  readdirSync(story, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /^((before|after)\/.*\.json|events\.json|plan\.json|apply\.log|[^/]*\.tfstate)$/.test(name),
  );

/** The files of a recorded story that has happened `count` times side by side, each time to resources of its own. */
export function copiesOf(story: string, count: number): [name: string, text: () => string][] {
  function copied(name: string): string {
    const text = readFileSync(join(story, name), 'utf8');
    const texts = range(count).map((copy) => withNewIds(text, copy));
    if (name === 'apply.log')
      return texts.map((log, copy) => log.replace(addresses, `$&${moduleOf(copy)}.`)).join('\n');
    const merge = name === 'plan.json' ? planOf : name.endsWith('.tfstate') ? stateOf : joined;
    return JSON.stringify(merge(texts.map((one) => JSON.parse(one))));
  }
  return filesIn(story).map((name) => [name, () => copied(name)]);
}

/** Its events, as if it had happened `count` times to the same resources, an hour apart and ending as recorded. */
export function historyOf(story: string, count: number): string {
  const text = readFileSync(join(story, 'events.json'), 'utf8');
  const times: number[] = JSON.parse(text).Records.map(({ eventTime }: Json) => Date.parse(eventTime));
  const period = Math.max(...times) - Math.min(...times) + 3_600_000;
  const Records = range(count).flatMap((copy) =>
    JSON.parse(withNewUuids(text, copy)).Records.map((record: Json) => ({
      ...record,
      eventTime: new Date(Date.parse(record.eventTime) - (count - 1 - copy) * period).toISOString(),
    })),
  );
  return JSON.stringify({ Records });
}

/** The project's own stories, and those kept beside the repository, by name. */
export function recordedStories(): Map<string, string> {
  const folders = ['../shared/network', 'test/fixtures/cases'].filter((folder) => existsSync(folder));
  return new Map(folders.flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)] as const)));
}
