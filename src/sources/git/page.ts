// A pasted address can be read in two ways, and only the repository can tell which was meant.
import type { Checkout } from './checkout.ts';
import type { RunGitOptions } from './run-git.ts';
import { type GitSpec, specWith } from './spec.ts';

/** The other meaning of a spec whose ref could not be fetched, or undefined if it has none. */
export async function reread(spec: GitSpec, checkout: Checkout, options: RunGitOptions): Promise<GitSpec | undefined> {
  if (!spec.doubt) return undefined;
  const refs = await checkout.remoteRefs(options);
  if (refs.includes(spec.ref!)) return undefined;
  if (spec.doubt === 'anchor')
    return (await isAnchor(spec.ref!, checkout, options)) ? specWith(spec, { ref: undefined }) : undefined;
  const path = `${spec.ref}/${spec.folder}/`;
  const ref = refs.find((name) => path.startsWith(`${name}/`));
  return ref === undefined ? undefined : specWith(spec, { ref, folder: path.slice(ref.length) });
}

/** A mistyped tag must not come to mean the default branch, so the README has to have such a heading. */
async function isAnchor(name: string, checkout: Checkout, options: RunGitOptions): Promise<boolean> {
  const fold = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const anchor = fold(decodeURIComponent(name).replace(/^(user-content|markdown-header)-/, ''));
  if (anchor === 'readme') return true;
  if (/^v?\d/.test(anchor)) return false;
  const { leaves } = await checkout.list(await checkout.fetch('HEAD', options), options);
  const texts = await checkout.contentsOf(
    leaves.filter(({ path }) => /^(\.github\/|docs\/)?readme(\.\w+)?$/i.test(path)),
    options,
  );
  // The second heading of one wording gets a number.
  return texts.flatMap(anchorsIn).some((text) => [anchor, anchor.replace(/\d$/, '')].includes(fold(text)));
}

/** The wording of each heading, in Markdown or HTML, and each anchor that is set by hand. */
function anchorsIn(readme: string): string[] {
  const found = readme.matchAll(/^#+ (.*)|^(.+)\r?\n[-=]{3}|<h\d[^<>]*>(.*)|\b(?:id|name)="([^"\n]+)"/gim);
  return Array.from(found, ([, ...texts]) => texts.join('').replace(/<[^<>]*>|\]\([^()]*\)/g, ''));
}
