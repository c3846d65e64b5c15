import { analyze } from '../search/index.ts';

/** A longer request stands on its own. */
const LONGEST = 120;

const OPENER =
  /^(?:(?:ok(?:ay)?|thanks|great)\W+)?(?:(?:and |but )?(?:what|how) about|and|or|also|(?:the )?same (?:for|with|in)|now (?:for|in)|[аи](?: как насч[её]т)?|y|et|und)[ ,]+/;
/** After an opener, these begin a request of its own: "and what is a quasar?", "also write a poem". */
const NEW_REQUEST =
  /\b(?:what|who|where|when|why|how|can|could|please|is|are|do|does|i|me|a|an)\b|(?:^| )(?:что|кто|где|как\S*|сколько) /;

/** The signs that a request depends on the last turn, each with the most subject words that such a request may have. */
const SIGNS: { test: (request: string) => boolean; subjects: number }[] = [
  { subjects: 0, test: () => true },
  { subjects: 3, test: (request) => OPENER.test(request) && !NEW_REQUEST.test(request.replace(OPENER, '')) },
  // A choice among things already named: "which one is cheaper?"
  {
    subjects: 2,
    test: (request) => /^which\b.*\b(?:ones?|more|less|most|least|(?:is|was) (?:the )?\w+(?:er|est)\W*$)/.test(request),
  },
  // A pronoun that stands for something, unlike the one in "is it raining?"
  {
    subjects: 1,
    test: (request) =>
      /(?<!\b(?:is|was|will|does) )\bit\b(?! is|['’]s)|\b(?:them|those|again|instead)\b|\b(?:that|there)\W*$/.test(
        request,
      ),
  },
  // Chinese and Japanese name the new thing and add a particle. Each Chinese character counts as a word.
  { subjects: 5, test: (request) => /^(?!.*(?:什么|怎么|谁|哪|何)).*(?:呢|は)[?。]?$/.test(request) },
];

/** Whether a request makes sense only after the turn before it, as "And on Sunday?" does. */
export function isFollowUp(query: string): boolean {
  if (query.length > LONGEST) return false;
  const request = query.normalize('NFKC').trim().toLowerCase();
  const words = analyze(request);
  const subjects = words.filter(({ kind }) => kind === 'subject').length;
  return words.length > 0 && SIGNS.some((sign) => subjects <= sign.subjects && sign.test(request));
}
