import { ImageOff } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import type { FileEntry } from '../state/replies.ts';
import { skillLink } from '../state/route.ts';
import { isPicture, Picture } from './picture.tsx';

const LARGEST_INLINE_PICTURE = 2 * 1024 * 1024;

/** The file that a text comes from, among its skill's. */
export interface Home {
  skill: string;
  path: string;
  files?: FileEntry[];
}

/** A link leads to the web, to a heading or to a file of the skill. Any other is only text. */
export function Link({ to, home, children }: { to: string; home: Home; children: ComponentChildren }) {
  if (/^(?:https?:\/\/|mailto:)/i.test(to)) {
    return (
      <a href={to} target="_blank" rel="noopener noreferrer nofollow" title={to}>
        {children}
      </a>
    );
  }
  if (to.startsWith('#')) {
    return (
      <a href={location.hash} onClick={(event) => showHeading(event, to)}>
        {children}
      </a>
    );
  }
  const file = fileAt(to, home)?.path;
  return file ? <a href={skillLink(home.skill, { file })}>{children}</a> : <span title={to}>{children}</span>;
}

export function Image({ from, alt, home, mayLoad }: { from: string; alt: string; home: Home; mayLoad: boolean }) {
  const file = fileAt(from, home);
  if (file && mayLoad && isPicture(file.path) && file.size <= LARGEST_INLINE_PICTURE)
    return <Picture skill={home.skill} path={file.path} alt={alt} />;
  if (file) return <a href={skillLink(home.skill, { file: file.path })}>{alt || file.path}</a>;
  return (
    <span class="tag" title={`Not loaded: ${from}`}>
      <ImageOff size={13} /> {alt || 'image'}
    </span>
  );
}

function fileAt(address: string, { path, files }: Home): FileEntry | undefined {
  const steps = path.split('/').slice(0, -1);
  for (const step of decoded(address.replace(/[#?].*/s, '')).split('/')) {
    if (step === '..' && steps.length > 0 && steps.at(-1) !== '..') steps.pop();
    else if (step !== '.') steps.push(step);
  }
  const wanted = steps.join('/').normalize();
  return files?.find((file) => file.path.normalize() === wanted);
}

/** The parser percent-encodes every address. One whose escapes are not UTF-8 stays as it is. */
function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** Headings get no `id`, with which a skill could stand in for one of the page's own elements. */
function showHeading(event: Event, fragment: string): void {
  event.preventDefault();
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const headings = document.querySelectorAll('.markdown :is(h2, h3, h4, h5, h6)');
  [...headings].find((heading) => letters(heading.textContent) === letters(decoded(fragment)))?.scrollIntoView();
}
