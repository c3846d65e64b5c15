import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The Chromium on `PATH`, which is told to ask the network for nothing of its own. */
export function launchChromium(variables) {
  const env = { ...process.env, ...variables };
  const executablePath = env.PATH.split(delimiter)
    .flatMap((each) => ['chromium', 'chromium-browser'].map((name) => join(each, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error('There is no chromium on PATH.');
  const args = ['--disable-background-networking', '--disable-component-update', '--no-pings'];
  return chromium.launch({ executablePath, args, env });
}
