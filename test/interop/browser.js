// The console in Chromium. Every test also fails on a script error, a breach of the policy, or a request elsewhere.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { consoleSite } from '../console/site.js';
import { opened } from '../support/catalog.js';
import { launchChromium } from '../support/chromium.js';
import { folder, skillText } from '../support/folders.js';
import { peerEnv } from './peers.js';

let browser;

/** A new tab costs a process, so tests with the same options share one. */
const tabs = new Map();
/** Where a tab waits between tests. Unlike `about:blank`, an address on the same host keeps its process. */
const blank = createServer((_, response) => response.end());

beforeAll(async () => {
  await once(blank.listen(0, '127.0.0.1'), 'listening');
  browser = await launchChromium(peerEnv);
});

afterAll(async () => {
  await browser?.close();
  blank.close();
});

export async function visit(url, options) {
  const key = JSON.stringify(options);
  if (!tabs.has(key)) tabs.set(key, await browser.newPage(options));
  const page = tabs.get(key);
  page.setDefaultTimeout(15_000);
  const { origin } = new URL(url);
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.message),
    dialog: (dialog) => faults.push(dialog.message()) && dialog.dismiss(),
    console: (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()),
    request: (sent) => new URL(sent.url()).origin === origin || faults.push(sent.url()),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  onTestFinished(async () => {
    for (const [event, listener] of listeners) page.off(event, listener);
    // A later test's server may get the same port.
    await page.evaluate(() => [sessionStorage, localStorage].forEach((storage) => storage.clear()));
    await page.goto(`http://127.0.0.1:${blank.address().port}`);
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, { faults });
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
