import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { assemble } from '../../src/evidence/assemble.ts';
import { render } from '../../src/report/formats.ts';
import { printableText } from '../../src/report/printable.ts';
import { byHand, hostileTexts, leftover, many, reportOf, reportWithText, sample } from '../report/findings.ts';
import { recordedReport } from '../report/recorded.ts';
import { serve } from '../support/http-server.ts';
import { authorize, declared, liveGroup, rule, statesOf, terraform } from '../support/story.ts';

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error('The HTML report is tested in Chromium, which is not on PATH.');
  browser = await chromium.launch({ executablePath });
});

afterAll(() => browser?.close());

/** The report in a tab, with every request that it makes and every error that it causes. */
async function open(report, options = {}) {
  const body = await render(report, 'html');
  const server = await serve(() => ({ headers: { 'content-type': 'text/html' }, body }));
  const page = await browser.newPage(options);
  onTestFinished(() => Promise.all([page.close(), server.close()]));
  const [requests, errors] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => errors.push(message.text()));
  await page.goto(server.url);
  return { page, requests, errors };
}

const causesShown = (page) => page.locator('article:visible h3').allTextContents();

async function recordedTogether() {
  const names = ['protocol-change-leaves-old-rule', 'vpn-tunnels-swapped', 'route-propagation-two-owners'];
  const reports = await Promise.all(names.map((name) => recordedReport(name)));
  return {
    ...sample,
    findings: reports.flatMap(({ findings }) => findings),
    evidence: reports.flatMap(({ evidence }) => evidence),
  };
}

test('recorded cases show their rules, tunnels and calls, and the page loads nothing', async () => {
  const { page, requests, errors } = await open(await recordedTogether());
  const resourceWith = (cause) => page.locator('section', { has: page.getByRole('heading', { name: cause }) });
  const group = resourceWith('revoke-wrong-protocol');
  expect(await group.locator('.rules .concerned').first().textContent()).toContain('egress all to 0.0.0.0/0');
  expect(await group.locator('.timeline .failed').first().textContent()).toContain('InvalidPermission.NotFound');
  expect(await resourceWith('vpn-tunnels-swapped').locator('thead').textContent()).toMatch(/tunnel1_\*.*tunnel2_\*/);
  expect(requests).toHaveLength(1);
  expect(errors).toEqual([]);
});

test('findings are filtered by severity, cause and words', async () => {
  const { page } = await open(sample);
  expect(await causesShown(page)).toEqual([leftover.cause, byHand.cause]);

  await page.getByRole('checkbox', { name: 'high' }).uncheck();
  expect(await causesShown(page)).toEqual([byHand.cause]);
  expect(await page.getByRole('status').textContent()).toBe('1 of 2 findings');
  expect(await page.getByRole('heading', { name: 'payments' }).isVisible()).toBe(false);
  await page.getByRole('checkbox', { name: 'high' }).check();

  await page.getByRole('searchbox').fill('ALICE duplicate');
  expect(await causesShown(page)).toEqual([byHand.cause]);
  await page.getByRole('searchbox').fill('team=payments');
  await page.keyboard.press('Enter');
  expect(await causesShown(page)).toEqual([leftover.cause]);

  await page.getByRole('combobox').selectOption(byHand.cause);
  expect(await causesShown(page)).toEqual([]);
});

test('a fix is copied exactly', async () => {
  const { page } = await open(reportOf([byHand]), { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('button', { name: 'Copy' }).click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(byHand.fix[0].code.text);
});

function withEvidence(text) {
  const described = rule('ingress tcp 443 10.0.0.0/8', { description: text });
  const evidence = assemble({
    ...leftover,
    calls: [authorize([described], { by: terraform(text), error: text })],
    live: { groups: [liveGroup([described])] },
    states: statesOf([declared('rules', text, { entries: [described] })]),
  });
  return { ...reportWithText(text), evidence: [evidence] };
}

const elementsOf = (page) =>
  page.locator('*:not(code)').evaluateAll((all) => all.map((one) => [one.tagName, one.getAttributeNames()]));

test.each(hostileTexts)('users’ text adds no element or attribute (sample %#)', async (text) => {
  const [plain, { page, requests, errors }] = [await open(withEvidence('plain')), await open(withEvidence(text))];
  expect(await elementsOf(page)).toEqual(await elementsOf(plain.page));
  expect(await page.locator('h2').textContent()).toContain(printableText(text));
  expect(requests).toHaveLength(1);
  expect(errors).toEqual([]);
});

test('the page’s policy stops any script but its own', async () => {
  const { page } = await open(sample);
  const ran = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
    return window.ran;
  });
  expect(ran).toBeUndefined();
});

test.each([
  ['light', 1280],
  ['dark', 1280],
  ['light', 390],
])('the %s theme at %i pixels is accessible and does not scroll sideways', async (colorScheme, width) => {
  const { page } = await open(await recordedTogether(), { colorScheme, viewport: { width, height: 12_000 } });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});

test('the findings can be read with scripts off', async () => {
  const { page } = await open(sample, { javaScriptEnabled: false });
  expect(await causesShown(page)).toEqual([leftover.cause, byHand.cause]);
});

test('one finding can be found among thousands', async () => {
  const { page } = await open(reportOf(many(3000)));
  await page.locator('[type=search]').fill('group-2999');
  expect(await page.locator('output').textContent()).toBe('1 of 3000 findings');
});
