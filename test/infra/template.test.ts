import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';

const { Resources, Conditions } = JSON.parse(readFileSync('dist/template.json', 'utf8'));
const functions = Object.values(Resources).filter(({ Type }) => Type === 'AWS::Lambda::Function');
const page = (name) => readFileSync(`docs/${name}.md`, 'utf8');

function evaluate(part, values) {
  const of = (inner) => evaluate(inner, values);
  if (typeof part === 'string') return part;
  if (part.Ref) return values[part.Ref];
  if (part['Fn::Join']) return part['Fn::Join'][1].map(of).join('');
  const [condition, then, otherwise] = part['Fn::If'];
  const [left, right] = Conditions[condition]['Fn::Equals'].map(of);
  return of(left === right ? then : otherwise);
}

it.each(['eu-west-1', 'us-east-2'])('a StackSet finds the bucket of %s with no override', (region) => {
  const organization = parse(readFileSync('infra/organization.yml', 'utf8'), { logLevel: 'silent' });
  const made = organization.Resources.CodeBucket.Properties.BucketName.replace(/\$\{AWS::(\w+)\}/g, (_, name) =>
    name === 'Region' ? region : '111122223333',
  );
  const documented = page('deploying').matchAll(/ParameterKey=(\w+),ParameterValue=(\S+)/g);
  const values = { ...Object.fromEntries([...documented].map((match) => match.slice(1))), 'AWS::Region': region };
  expect(new Set(functions.map(({ Properties }) => evaluate(Properties.Code.S3Bucket, values)))).toEqual(
    new Set([made]),
  );
});

it('sets nothing on a function that some regions lack', () => {
  expect(functions.map(({ Properties }) => 'RecursiveLoop' in Properties)).toEqual([false, false, false, false]);
});

it('is priced and documented with what it needs', () => {
  const alarms = Object.values(Resources).filter(({ Type }) => Type === 'AWS::CloudWatch::Alarm');
  expect(page('operating')).toContain(`${alarms.length} alarms`);
  expect(page('operating')).toMatch(
    Resources.TopicKey.Properties.EnableKeyRotation ? /KMS key.*\| 3\.00/ : /KMS key.*\| 1\.00/,
  );
  expect(page('deploying')).toMatch(/cloudformation:ListStacks/);
  expect(page('deploying')).toMatch(/activate-organizations-access.*management account/s);
});
