import { formatCount } from '../limits.ts';
import type { SkillView } from './api.ts';

const MOST_TOPICS = 14;
const LONGEST_LIST = 140;
/** A larger catalog is sampled at even intervals, so that this never delays a request. */
const MOST_SAMPLED = 2000;

/** Words that are common in skills' names, and say nothing of their subject. */
const GENERIC = new Set(
  `add advanced agent agents analysis and assistant automation best build builder check code create creator design dev
  development expert for from generate generation generator get guide helper implementation management manager master
  new pattern patterns plan practices pro review run setup skill skills specialist the tool tools update use using
  with workflow workflows write writing`.split(/\s+/),
);

/** One line on what a catalog is about. It lists the words that together occur in the most skill ids. */
export function coverageLine(skills: SkillView): string {
  const offered = skills.list().filter((skill) => !skill.manualOnly);
  if (offered.length === 0) return '';
  const sample = offered.filter((_, at) => at % Math.ceil(offered.length / MOST_SAMPLED) === 0);
  let uncovered = sample.map(({ id }) => [...new Set(id.slice(id.indexOf('/') + 1).split('-'))].filter(isTopic));
  const topics: string[] = [];
  while (topics.length < MOST_TOPICS) {
    const counts = new Map<string, number>();
    for (const words of uncovered) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    const [best] = [...counts].reduce((most, next) => (next[1] > most[1] ? next : most), ['', 0]);
    if (!best || [...topics, best].join(', ').length > LONGEST_LIST) break;
    topics.push(best);
    uncovered = uncovered.filter((words) => !words.includes(best));
  }
  const size = offered.length === 1 ? '1 skill' : `${formatCount(offered.length)} skills`;
  return `The library has ${size}${topics.length > 0 ? `, on topics such as ${topics.join(', ')}` : ''}.`;
}

const isTopic = (word: string): boolean => /^[a-z][a-z0-9]{2,19}$/.test(word) && !GENERIC.has(word);
