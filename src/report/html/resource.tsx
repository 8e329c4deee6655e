import type { VNode } from 'preact';
import { type Evidence, isParent, type Subject, type Vpn } from '../../evidence/evidence.ts';
import { inOrder } from '../../families/index.ts';
import type { Finding, Resource } from '../../model/finding.ts';
import { consoleLink } from '../wording.ts';
import { compare } from './compare.ts';
import { FindingCard } from './finding.tsx';
import { SideBySide } from './side-by-side.tsx';
import { Timeline } from './timeline.tsx';
import { Tunnels } from './tunnels.tsx';

export interface Context {
  /** A route table is the subject of two families. */
  subjects: Subject[];
  evidence: Evidence;
}

const kinds: Record<Resource['kind'], string> = {
  group: 'Security group',
  vpn: 'VPN connection',
  'customer-gateway': 'Customer gateway',
  table: 'Route table',
  subnet: 'Subnet',
  acl: 'Network ACL',
  workload: 'Workload',
};

function sidesOf(subject: Subject, evidence: Evidence, findings: Finding[]): VNode | null {
  if (!isParent(subject)) return subject.topic.kind === 'vpn' ? <Tunnels vpn={subject as Vpn} /> : null;
  // Propagations are not played through a plan.
  const planned = evidence.plan !== undefined && subject.family.onDuplicate !== 'succeeds';
  return <SideBySide comparison={compare(subject, findings, evidence)} planned={planned} />;
}

function Panels({ context, findings }: { context: Context; findings: Finding[] }): VNode {
  if (findings.some(({ conceals }) => conceals))
    return (
      <p class="quiet">Terraform marks values here as sensitive, so the comparison and the timeline are left out.</p>
    );
  return (
    <>
      {context.subjects.map((subject) => sidesOf(subject, context.evidence, findings))}
      <Timeline calls={inOrder(context.subjects.flatMap(({ calls }) => calls))} findings={findings} />
    </>
  );
}

/** One resource: its findings, and then what the sources say of it. */
export function ResourceCard({ findings, context }: { findings: Finding[]; context?: Context }): VNode | null {
  const [worst] = findings;
  if (!worst) return null;
  const { resource, account, region } = worst;
  const link = consoleLink(worst);
  const tags = Object.entries(resource.tags ?? {}).map(([name, value]) => (
    <span class="tag">{`${name}=${value}`}</span>
  ));
  return (
    <section class="resource">
      <header>
        <div>
          <p class="quiet">{[kinds[resource.kind], account, region].filter(Boolean).join(' · ')}</p>
          <h2>
            {resource.name && resource.name !== resource.id && <span>{resource.name}</span>} <code>{resource.id}</code>
          </h2>
          {tags}
        </div>
        {link && (
          <a href={link} rel="noreferrer">
            AWS console
          </a>
        )}
      </header>
      {findings.map((finding) => (
        <FindingCard finding={finding} />
      ))}
      {context && <Panels context={context} findings={findings} />}
    </section>
  );
}
