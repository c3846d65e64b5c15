// The console on a large catalog: how long the page is ever frozen, and what the Problems page costs other callers.
// It needs Chromium on PATH. A browser reports only tasks of 50 ms or more, so 0 stands for none of those.
import { setTimeout } from 'node:timers/promises';
import { launchChromium } from '../../test/support/chromium.js';
import { onHttp, skillway, using } from '../servers/drive.js';
import { milliseconds } from '../timing.js';

const SCROLL_STEPS = 50;
const KEY_MS = 120;

async function longestTasks(site, query, report) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(site);
    await page.locator('.row').first().waitFor();
    const tasks = await page.evaluateHandle(() => {
      const durations = [];
      const note = (list) => durations.push(...list.getEntries().map(({ duration }) => duration));
      new PerformanceObserver(note).observe({ type: 'longtask' });
      return durations;
    });
    async function measure(doing, act) {
      await act();
      await setTimeout(500);
      const ours = Math.max(0, ...(await tasks.evaluate((durations) => durations.splice(0))));
      report({ work: `Console: longest task while ${doing}`, unit: 'ms', ours });
    }
    await measure('scrolling to the end of the list', async () => {
      for (let step = 1; step <= SCROLL_STEPS; step++) {
        await page.$eval('.list', (list, share) => list.scrollTo(0, list.scrollHeight * share), step / SCROLL_STEPS);
        await setTimeout(50);
      }
    });
    await measure('typing there', async () => {
      await page.locator('#search').pressSequentially(query.slice(0, 40), { delay: KEY_MS });
      await page.locator('.verdict').waitFor();
    });
  } finally {
    await browser.close();
  }
}

async function problems(json, report) {
  let [isDone, longestWait] = [false, 0];
  async function askLikeThePage() {
    await json('api/console/overview');
    while ((await json('api/console/problems')).progress !== undefined) await setTimeout(1000);
  }
  const inspecting = milliseconds(askLikeThePage).finally(() => (isDone = true));
  while (!isDone) {
    longestWait = Math.max(longestWait, await milliseconds(() => json('healthz')));
    await setTimeout(5);
  }
  report({ work: 'Console: Problems, until every skill is inspected', unit: 's', ours: (await inspecting) / 1000 });
  report({ work: "Console: another request's longest wait meanwhile", unit: 'ms', ours: longestWait });
  const ours = await milliseconds(() => json('api/console/problems'));
  report({ work: 'Console: a page of Problems afterwards', unit: 'ms', ours });
}

export default async function ({ pool, requests, report }) {
  await using([onHttp(skillway(pool(), '--http', '--port', '0'))], async ({ url }) => {
    const json = async (path) => (await fetch(new URL(path, url))).json();
    while ((await json('healthz')).status === 'starting') await setTimeout(100);
    await longestTasks(url.origin, requests()[0], report);
    await problems(json, report);
  });
}
