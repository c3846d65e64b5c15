import { locator } from '../format/fault.ts';
import type { Observation } from './finding.ts';

/** Only credentials that announce themselves by a prefix, so that a finding is seldom a false alarm. */
const KINDS = {
  'an AWS access key': /AKIA[A-Z2-7]{16}\b/,
  'a GitHub token': /gh[pousr]_[A-Za-z\d]{36}\b|github_pat_\w{82}\b/,
  'a GitLab token': /glpat-[\w-]{20,}/,
  'an Anthropic or OpenAI key': /sk-(?:(?:ant|proj|svcacct)-[\w-]{40,}|[A-Za-z\d]{48}\b)/,
  'a Stripe key': /sk_live_[A-Za-z\d]{24,}/,
  'a Slack token': /xox[abpr]-\d{8,}-[\w-]{20,}/,
  'a Google API key': /AIza[\w-]{35}/,
  'an npm token': /npm_[A-Za-z\d]{36}\b/,
  'a private key': /PRIVATE KEY-----(?:\s|\\n){1,20}[A-Za-z\d+/]{60}(?:[A-Za-z\d+/=]|\\n){0,300}/,
};
const ANY = new RegExp(
  Object.values(KINDS)
    .map((kind) => kind.source)
    .join('|'),
  'g',
);
/** Short words count only in the letter cases that people type, since a long random key can hold one by chance. */
const PLACEHOLDER = [/example|placeholder|redacted|0{6}|123456|abcdef/i, /[Yy]our|YOUR|x{4}|X{4}/];
/** The ends of the example keys in the documentation of GitHub, Google, Slack and Stripe. */
const DOCUMENTED = [
  '16C7e42F292c6912E7710c838347Ae178B4a',
  'DaGmWKa4JsXZ-HjGw7ISLn_3namBGewQe',
  'pdFZKVeTuE8sk7oOcBrzbqgy',
  '4eC39HqLyjWDarjtT1zdp7dc',
];
/** An escape such as `\n` or `%20` ends in a letter or a digit, but is no word. */
const WITHIN_A_WORD = /[A-Za-z\d]$(?<!\\[nrt]|%[\dA-F]{2})/;
const SHOWN = 4;

/** Masks the secrets in a line, and keeps its length. */
export function maskSecrets(line: string): string {
  return line.replace(ANY, (secret) => secret.slice(0, SHOWN).padEnd(secret.length, '*'));
}

function isExample(key: string): boolean {
  return PLACEHOLDER.some((pattern) => pattern.test(key)) || DOCUMENTED.some((end) => key.endsWith(end));
}

/** The first credential in a text. */
export function secretIn(text: string): Observation[] {
  for (const { 0: secret, index } of text.matchAll(ANY)) {
    if (isExample(secret) || WITHIN_A_WORD.test(text.slice(Math.max(0, index - 3), index))) continue;
    const [kind] = Object.entries(KINDS).find(([, pattern]) => pattern.test(secret))!;
    const message = `This looks like ${kind}, and everyone who gets the skill can read it.`;
    const hint = 'Revoke it, and have the skill read it from the environment.';
    return [{ code: 'secret', message, hint, ...locator(text)(index) }];
  }
  return [];
}
