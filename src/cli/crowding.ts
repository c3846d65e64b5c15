import { basename, join } from 'node:path';
import { fitListing } from '../authoring/doctor/listing.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { type Host, hostPath, hosts, isInUse } from '../hosts/index.ts';
import { findPlacedSkills } from '../install/library/placed-skills.ts';
import { realPathOf } from '../install/place.ts';
import { formatCount } from '../limits.ts';
import { isWithin } from '../paths.ts';
import { say } from './output.ts';

/** A host has one budget for the project's skills and the user's together. */
const foldersOf = ({ projectFolders, userFolders }: Host): string[] =>
  [...projectFolders.value, ...userFolders.value].map((folder) => realPathOf(hostPath(folder)));

/**
 * Says so when hosts have more native skills than they can describe to their model. It reads only headers, as the
 * whole report of `doctor` would add half again to the time of `add`.
 */
export function warnOfCrowding({ user, hosts: ids }: { user?: boolean; hosts?: string[] }): void {
  // Claude Code gets a link to every installed skill, whether or not it is in use here.
  const matters = (host: Host): boolean => ids?.includes(host.id) ?? (host.id === 'claude-code' || isInUse(host));
  const limited = hosts.filter(
    (host) => host.listing.value.budget && host.listing.evidence !== 'unconfirmed' && matters(host),
  );
  const skills = findPlacedSkills([...new Set(limited.flatMap(foldersOf))]);
  const crowded = limited.flatMap((host) => {
    const folders = foldersOf(host);
    const offers = skills.flatMap(({ path, links, header }) => {
      const seen = [path, ...links].find((each) => folders.some((folder) => isWithin(folder, each)));
      if (!seen || !header || header.manualOnly) return [];
      const { name, description } = header;
      return { name, description, path: join(seen, MAIN_FILE), location: `${basename(seen)}/${MAIN_FILE}` };
    });
    const { value: listing } = host.listing;
    const shown = listing.policy === 'names-only' ? 'name-only' : 'described';
    const room = fitListing(listing, offers).filter(({ state }) => state === shown).length;
    return room < offers.length ? `${host.name} has room for about ${room} of ${formatCount(offers.length)}` : [];
  });
  if (crowded.length === 0) return;
  say(`warning: Hosts list more skills than they can show to their model: ${crowded.join(', ')}.`);
  const move = `skillway move --library${user ? ' --user' : ''}`;
  say(`"${move}" takes them off the lists, and "skillway doctor" shows the tokens that this saves.`);
}
