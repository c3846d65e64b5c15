// Authors say what a skill is not for. If those words were indexed, they would attract the very requests that they turn
// away.

/** A full stop inside "e.g." or ".NET" ends no sentence. */
export const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs))[.!?](?=\s|$)|[。！？\n]/;

const USE = '(?:use|used|trigger|invoke|load|activate|apply)';
/** The start of a sentence, a clause or a bracket. */
const CLAUSE_START = String.raw`(?:^|(?<=[\n.!?;:,(—–。；，]|\s-))[ *_]{0,4}`;
const REFUSAL = new RegExp(
  [
    String.raw`${CLAUSE_START}(?:(?:but|and|also|it|this(?: skill)?|is|should|must) ){0,3}(?:` +
      [
        String.raw`(?:not|never) (?:(?:intended|meant|designed|suitable|to be used|be used) )?(?:for|when)\b`,
        String.raw`(?:do(?:es)? not|don['’]t|doesn['’]t|never) (?:${USE}(?: (?:it|this(?: skill)?))?(?::| (?:for|when|if|on|to)\b)|(?:cover|handle)\b)`,
        String.raw`(?:when not to use|out of scope|skip (?:it |this (?:skill )?)?(?:for|when|if))\b`,
      ].join('|') +
      ')',
    // Inside a sentence these may be symptoms, as in "when a browser is old, does not support WebP, or …".
    String.raw`(?<=[.!?]\s)(?:(?:it |this (?:skill )?)?(?:(?:does not|doesn['’]t) support|(?:is )?not an?|excludes)|unsuitable for|avoid (?:for|when)|use \S{1,64} instead (?:for|when|if))\b`,
    // "For pop-ups, see popup-design." sends the request to another skill.
    String.raw`(?<=[.;]\s)For [^.\n]{1,200}, (?:see\b|use (?!this\b|it\b|when\b)[^.\n]{0,60}(?:\w-\w|\binstead\b|\bskill\b))`,
    String.raw`不适用于|不适合|不用于|不要用于`,
  ].join('|'),
  'gi',
);
/** "Not for drafts; use for final copy" turns back to what the skill is for. */
const REFUSAL_END = new RegExp(
  String.raw`${SENTENCE_END.source}|[;,—–] ?(?:but |only |instead ){0,2}(?:${USE}s? (?:it |this (?:skill )?)?(?:only )?(?:for|when|on)\b)`,
  'gi',
);
const BRACKETED_END = new RegExp(String.raw`\)|${REFUSAL_END.source}`, 'gi');
/** The lines of a list that follows "Do not use for:". */
const LIST = /(?:\n *[-*•] .*){1,50}/y;

type Split = Record<'kept' | 'refused', string>;

/** A description's "NOT for …" clauses, and the rest of it. */
export function splitRefusals(text: string): Split {
  let kept = '';
  let refused = '';
  let from = 0;
  REFUSAL.lastIndex = 0;
  for (let refusal; (refusal = REFUSAL.exec(text));) {
    kept += `${text.slice(from, refusal.index)} `;
    const start = REFUSAL.lastIndex;
    from = REFUSAL.lastIndex = endOfClause(text, start, text[refusal.index - 1] === '(');
    // In "For pop-ups, see popup-design", what is refused comes first.
    refused += `${/^for /i.test(refusal[0]) ? refusal[0] : text.slice(start, from)}\n`;
  }
  return { kept: kept + text.slice(from), refused };
}

export const withoutRefusals = (text: string): string => splitRefusals(text).kept;

function endOfClause(text: string, from: number, isBracketed: boolean): number {
  const ending = isBracketed ? BRACKETED_END : REFUSAL_END;
  ending.lastIndex = from;
  const end = ending.exec(text)?.index ?? text.length;
  LIST.lastIndex = end;
  return text[end - 1] === ':' && LIST.test(text) ? LIST.lastIndex : end;
}

/** A heading or a bold label, with the paragraph or list that follows it. */
const REFUSING_SECTION =
  /\n(?:#{1,6} |\*\*)(?:when not to (?:use|apply)|(?:do not|don['’]t) use (?:this skill |it )?(?:for|when)|not for\b|out of scope).*(?:(?<![.)]\s?)(?:\r?\n){1,2}[^#\s*].*)?(?:(?:\r?\n){1,2} {0,8}(?:[-*] |\||\d+\. ).*){0,50}/gi;

/** The sections of a body such as "When not to use", and the rest of it. */
export function splitRefusingSections(body: string): Split {
  let refused = '';
  const kept = body.replace(REFUSING_SECTION, (section) => {
    refused += section;
    return '\n';
  });
  return { kept, refused };
}
