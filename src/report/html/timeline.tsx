import type { VNode } from 'preact';
import { describeCall } from '../../families/index.ts';
import { type Call, describeCaller, succeeded } from '../../model/call.ts';
import type { Finding } from '../../model/finding.ts';
import { isoTime } from '../../model/time.ts';
import { counted, describeWhen } from '../wording.ts';
import { Panel } from './parts.tsx';

const mostCalls = 50;

function Step({ call, concerned }: { call: Call; concerned: boolean }): VNode {
  const time = isoTime(call.time);
  const who = call.planned ? call.address : describeCaller(call.caller);
  return (
    <li class={[call.error && 'failed', concerned && 'concerned'].filter(Boolean).join(' ') || undefined}>
      {call.planned ? <span class="when">planned</span> : <time dateTime={time}>{describeWhen(time)}</time>}
      <div>
        <code>{describeCall(call)}</code>
        <small>{[who, call.error && call.requestId && `request ${call.requestId}`].filter(Boolean).join(' · ')}</small>
      </div>
    </li>
  );
}

export function Timeline({ calls, findings }: { calls: Call[]; findings: Finding[] }): VNode | null {
  if (calls.length === 0) return null;
  const concerned = new Set(findings.flatMap(({ events }) => events.map(({ id }) => id)));
  const hint = `${calls.length > mostCalls ? `the last ${mostCalls} of ` : ''}${counted(calls.length, 'call')}`;
  return (
    <Panel title="Timeline" hint={hint}>
      <ol class="timeline">
        {calls.slice(-mostCalls).map((call) => (
          <Step call={call} concerned={call.planned ? !succeeded(call) : concerned.has(call.id)} />
        ))}
      </ol>
    </Panel>
  );
}
