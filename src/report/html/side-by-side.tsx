import { upperFirst } from 'es-toolkit';
import type { VNode } from 'preact';
import type { Comparison, Row } from './compare.ts';
import { Panel } from './parts.tsx';

const mostRows = 120;
/** Rows that are in order are there for context only, and would make a big audit's page huge. */
const mostRowsInOrder = 8;

function Cell({ text, notes }: { text: string; notes: string[] }): VNode {
  return (
    <td>
      <code>{text}</code>
      {notes.map((note) => note && <small>{note}</small>)}
    </td>
  );
}

const Absent = ({ known }: { known: boolean }): VNode => <td class="quiet">{known ? 'none' : 'not read'}</td>;

function Line({ row, comparison }: { row: Row; comparison: Comparison }): VNode {
  const { claims, live, match, differs, concerned } = row;
  const owners = claims.flatMap(({ address, declared }) => (declared ? address : []));
  const notes = owners.length > 0 ? owners : claims.map(({ address }) => `${address} (as last refreshed)`);
  const liveNote = [live?.id, live && 'description' in live && live.description].filter(Boolean).join(' · ');
  const { describe } = comparison.family;
  return (
    <tr class={concerned ? 'concerned' : undefined}>
      {claims[0] ? <Cell text={describe([claims[0].item])} notes={notes} /> : <Absent known={comparison.statesKnown} />}
      {live ? <Cell text={describe([live])} notes={[liveNote]} /> : <Absent known={comparison.liveKnown} />}
      <td>
        <span class={differs ? 'bad' : match === 'Match' ? 'good' : 'quiet'}>{match}</span>
        {concerned && <small>in a finding</small>}
      </td>
    </tr>
  );
}

export function SideBySide({ comparison, planned }: { comparison: Comparison; planned: boolean }): VNode | null {
  const { rows, family } = comparison;
  if (rows.length === 0) return null;
  const notable = rows.filter((row) => row.concerned || row.differs).length;
  const shown = rows.slice(0, Math.min(notable + mostRowsInOrder, mostRows));
  return (
    <Panel
      title={`${upperFirst(family.words.entry)}s`}
      hint={shown.length < rows.length ? `${shown.length} of ${rows.length} shown` : undefined}
    >
      <table class="rules">
        <thead>
          <tr>
            <th scope="col">{planned ? 'In Terraform, after the apply' : 'In Terraform'}</th>
            <th scope="col">{planned ? 'In AWS, after the apply' : 'In AWS'}</th>
            <th scope="col">Comparison</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <Line row={row} comparison={comparison} />
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
