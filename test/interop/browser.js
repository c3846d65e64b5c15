// The console in Chromium. Every test also fails on a script error, a breach of the policy, or a request elsewhere.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { consoleSite } from '../console/site.js';
import { opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { peerEnv } from './peers.js';

export let browser;

beforeAll(async () => {
  const executablePath = peerEnv.PATH.split(delimiter)
    .flatMap((each) => ['chromium', 'chromium-browser'].map((name) => join(each, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('There is no chromium on PATH.');
  const args = ['--disable-background-networking', '--disable-component-update', '--no-pings'];
  browser = await chromium.launch({ executablePath, args, env: { ...process.env, ...peerEnv } });
});

afterAll(() => browser?.close());

export async function visit(url, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(15_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (sent) => new URL(sent.url()).origin === new URL(url).origin || faults.push(sent.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function open(files, { hash = '', browsing, ...options } = {}) {
  const root = folder(files);
  const site = await consoleSite(await opened(root, { watch: true }), options);
  return { root, site, page: await visit(`${site.url}${options.prefix ?? ''}/${hash}`, browsing) };
}

export const texts = (page, selector) => expect.poll(() => page.locator(selector).allTextContents());
export const focused = (page) =>
  expect.poll(() => page.evaluate(() => document.activeElement.id || document.activeElement.textContent));

export const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };

export const DOT = { base64: 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7' };
export const harbour = {
  'tides/SKILL.md': skillText('tides', 'Predicts high and low water in a harbour.', {
    body: '# Tides\n\nRead [the table](./notes/März%20%231.md#top), not [this](%E4.md).\n\n![a dot](dot.gif)\n',
  }),
  'tides/notes/März #1.md': '| Day | Height |\n|---|--:|\n| 1 | 4.2 |\n',
  'tides/dot.gif': DOT,
  'knots/SKILL.md': skillText('knots', 'Ties a boat up in a harbour with the right knot.'),
  'weather/SKILL.md': skillText('weather', 'Reads a shipping forecast.'),
};
