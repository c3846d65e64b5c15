import { PAST_BUDGET } from '../authoring/doctor/host-report.ts';
import { reportHosts } from '../authoring/doctor/report-hosts.ts';
import { count, say } from './output.ts';

/** Says so when hosts have more native skills than they can describe to their model. */
export async function warnOfCrowding({ user, hosts: ids }: { user?: boolean; hosts?: string[] }): Promise<void> {
  // A host spends one budget on the project's skills and the user's.
  const report = await reportHosts({ user: true, hosts: ids }).catch(() => undefined);
  const crowded = (report?.hosts ?? []).flatMap(({ id, name, inUse, skills, evidence, counts }) => {
    const cut = skills.filter(({ reason }) => reason === PAST_BUDGET).length;
    const share = `${counts.described.toLocaleString('en')} of ${count(counts.described + cut, 'skill')}`;
    // Claude Code gets every installed skill, in use here or not.
    const matters = ids !== undefined || inUse || id === 'claude-code';
    return matters && cut > 0 && evidence !== 'unconfirmed' ? `${name} describes ${share}` : [];
  });
  if (crowded.length === 0) return;
  say(`warning: Hosts list more skills than they can show to their model: ${crowded.join(', ')}.`);
  say(
    `"skillway move --library${user ? ' --user' : ''}" takes them off the lists, and "skillway doctor" shows what that saves.`,
  );
}
