import { advance, type AdvanceOptions, findOffer } from './advance.ts';
import { installedNames } from './names.ts';
import type { Report } from './outcome.ts';
import { placeOf } from './place.ts';
import { requireLock, run, type RunOptions } from './run.ts';
import { refusalOf } from './step.ts';

export interface UpdateOptions extends RunOptions, AdvanceOptions {
  /** Default: all. */
  skills?: readonly string[];
}

/** Merges what the sources have now into the installed skills. */
export async function updateSkills(options: UpdateOptions = {}): Promise<Report> {
  const place = placeOf(options);
  requireLock(place);
  return run(place, options, {
    names({ lock }) {
      const all = [...lock.skills.keys()];
      return options.skills?.length ? installedNames(options.skills, all) : all;
    },
    async plan(installed, workspace) {
      const refusal = refusalOf(installed);
      if (refusal) return refusal;
      const offer = await findOffer(workspace, installed.name, installed.locked!);
      return 'status' in offer ? { outcome: offer } : advance(workspace, installed, offer, options);
    },
  });
}
