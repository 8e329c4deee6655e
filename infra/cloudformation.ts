import { groupBy, isEqual, uniqWith } from 'es-toolkit';

/** Text, or an intrinsic function that gives text. */
export type Value = string | object;

interface Resource {
  Type: string;
  Properties: Record<string, unknown>;
  DependsOn?: string[];
  DeletionPolicy?: string;
  UpdateReplacePolicy?: string;
}

export type Resources = Record<string, Resource>;

export interface Statement {
  Effect: 'Allow' | 'Deny';
  Principal?: Value;
  Action: string[];
  Resource?: Value[];
  Condition?: object;
}

export const ref = (name: string): Value => ({ Ref: name });
export const attribute = (resource: string, name: string): Value => ({ 'Fn::GetAtt': [resource, name] });
export const arnOf = (resource: string): Value => attribute(resource, 'Arn');

export const partition = ref('AWS::Partition');
export const region = ref('AWS::Region');
export const account = ref('AWS::AccountId');

/** A template tag. Unlike in Fn::Sub, text from the configuration stays text. */
export function join(texts: TemplateStringsArray, ...values: Value[]): Value {
  return { 'Fn::Join': ['', texts.flatMap((text, index) => [text, values[index] ?? '']).filter(Boolean)] };
}

export function localArn(service: string, resource: string, inRegion: Value = region): Value {
  return join`arn:${partition}:${service}:${inRegion}:${account}:${resource}`;
}

export function allow(Action: string[], Resource: Value[], Condition?: object): Statement {
  return { Effect: 'Allow', Action, Resource, ...(Condition && { Condition }) };
}

/** Statements that differ only in their resources become one, since a role's policy holds 10,240 characters. */
export function policy(...statements: Statement[]): object {
  const alike = groupBy(statements, ({ Resource, ...rest }) => JSON.stringify(rest));
  const Statement = Object.values(alike).map((group) => {
    const resources = uniqWith(
      group.flatMap(({ Resource = [] }) => Resource),
      isEqual,
    );
    return { ...group[0], ...(resources.length > 0 && { Resource: resources }) };
  });
  return { Version: '2012-10-17', Statement };
}
