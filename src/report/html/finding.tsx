import type { ComponentChildren, VNode } from 'preact';
import type { Fact, Finding, FixStep } from '../../model/finding.ts';
import { describeWhen, placesOf } from '../wording.ts';
import { Prose } from './parts.tsx';

function Section({ label, children }: { label: string; children: ComponentChildren[] }): VNode | null {
  if (children.length === 0) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Seen({ when, who, text }: Fact): VNode {
  return (
    <div class="fact">
      <span class="when">{describeWhen(when)}</span>
      <div>
        <Prose text={text} />
        {who && <small>{who}</small>}
      </div>
    </div>
  );
}

const paragraph = (text: string): VNode => (
  <p>
    <Prose text={text} />
  </p>
);

function Step({ text, code }: FixStep): VNode {
  return (
    <>
      {paragraph(text)}
      {code && (
        <div class="code">
          <pre>{code.text}</pre>
          <button type="button">Copy</button>
        </div>
      )}
    </>
  );
}

export function FindingCard({ finding }: { finding: Finding }): VNode {
  const { id, cause, severity, confidence, summary, why, evidence, doubts, fix } = finding;
  const places = placesOf(finding).map(({ address, state, at }) => (
    <p>
      <code>{address}</code> {state && <span class="quiet">in {state}</span>}
      {at && <small>{at}</small>}
    </p>
  ));
  return (
    <article id={id} data-severity={severity} data-cause={cause}>
      <header>
        <span class={`badge ${severity}`}>{severity}</span>
        <h3>{cause}</h3>
        <span class="quiet">{confidence}</span>
        <a href={`#${id}`} aria-label={`Link to finding ${id}`}>
          {id}
        </a>
      </header>
      <p class="lead">
        <Prose text={summary} />
      </p>
      <dl>
        <Section label="Where">{places}</Section>
        <Section label="Why">{[why].filter(Boolean).map(paragraph)}</Section>
        <Section label="Seen">{evidence.map(Seen)}</Section>
        <Section label="Doubt">{doubts.map(paragraph)}</Section>
        <Section label="Fix">{fix.map(Step)}</Section>
        <dt>More</dt>
        <dd>
          <code>tfmedic explain {cause}</code>
        </dd>
      </dl>
    </article>
  );
}
