import { describe, expect, it } from 'vitest';
import { findingOf, statesOf, verdictOf } from './story.ts';

function outline({ cause, severity, confidence, addresses, fix }) {
  const steps = fix.map(({ text, code }) => `- ${text}${code ? `\n${code.text.replace(/^(?=.)/gm, '    ')}` : ''}`);
  return [[cause, severity, confidence, ...addresses].join('  '), ...steps].join('\n');
}

/** Just these causes are above `info`, and every finding has the severity, confidence, addresses and fix on record. */
async function expectFindings(story, causes) {
  const { findings } = await verdictOf(story);
  expect(findings.flatMap(({ cause, severity }) => (severity === 'info' ? [] : cause)).sort()).toEqual(causes);
  if (findings.length > 0) expect(`\n${findings.map(outline).join('\n\n')}\n`).toMatchSnapshot();
}

/**
 * A cause's table, each story under a sentence. `raises` must give this cause alone, `lookAlikes` the causes that
 * stand before the story, and `silent` nothing above `info`. What each finding says stands in `__snapshots__/`.
 */
export function causeTable(cause, { raises, lookAlikes = {}, silent }) {
  describe(cause, () => {
    it.each(Object.entries(raises))('is raised when %s', (_, story) => expectFindings(story, [cause]));
    it.each(Object.entries(lookAlikes))('is told from its look-alike when %s', (_, [causes, story]) =>
      expectFindings(story, [causes].flat()),
    );
    it.each(Object.entries(silent))('is silent when %s', (_, story) => expectFindings(story, []));

    it('is never certain while a state is unreadable', async () => {
      const stories = [
        ...Object.values(raises),
        ...Object.values(lookAlikes).map(([, story]) => story),
        ...Object.values(silent),
      ];
      const unreadable = [{ name: 'other.tfstate', reason: 'denied' }];
      const blinded = stories.map((story) => ({
        ...story,
        states: { ...(story.states ?? statesOf(story.state)), unreadable },
      }));
      const findings = (await Promise.all(blinded.map((story) => findingOf(cause, story)))).filter(Boolean);
      expect(findings.length).toBeGreaterThan(0);
      expect(findings.map(({ confidence }) => confidence)).not.toContain('certain');
    });
  });
}
