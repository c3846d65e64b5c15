import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { SkillwayError } from '../errors.ts';

const LEAVE_OUT = "Leave skillway out of the bundle (esbuild's --external:skillway), and install it beside the bundle.";

/**
 * The absolute path of a file in the installed package. In a bundle there is no such file, so it throws an error that
 * names `feature`.
 */
export function packageFile(path: string, feature: string, hint = LEAVE_OUT): string {
  try {
    return join(dirname(createRequire(import.meta.url).resolve('#manifest')), path);
  } catch (cause) {
    throw new SkillwayError('package-not-installed', `${feature} needs skillway's own files, which a bundle lacks.`, {
      hint,
      cause,
    });
  }
}
