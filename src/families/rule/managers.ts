import type { LiveGroup } from '../../model/live.ts';
import { allProtocols, isOpenEgress, type Rule } from '../../model/rule.ts';

const tagMarks: [string, string][] = [
  ['aws:cloudformation:stack-name', 'CloudFormation'],
  ['elbv2.k8s.aws/cluster', 'the load balancer controller'],
  ['FMManaged', 'Firewall Manager'],
];

/** What has made a rule and keeps it, by the marks on it or on its group. Undefined where there are none. */
export function managerOf(rule: Rule, group: LiveGroup): string | undefined {
  const { description = '', protocol, peer } = rule;
  if (description.startsWith('elbv2.k8s.aws/')) return 'the load balancer controller';
  if (description.startsWith('kubernetes.io/rule/')) return 'Kubernetes';
  // EKS keeps only the rules that it gives a cluster's group, so any other there is somebody else's.
  const isStock = isOpenEgress(rule) || (protocol === allProtocols && peer === group.id);
  if (group.tags['aws:eks:cluster-name'] !== undefined) return isStock ? 'EKS' : undefined;
  if (group.name?.startsWith('FMManagedSecurityGroup')) return 'Firewall Manager';
  return tagMarks.find(([tag]) => rule.tags?.[tag] ?? group.tags[tag])?.[1];
}
