import { ImageOff } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { skillLink } from '../state/route.ts';
import { isPicture, Picture } from './picture.tsx';
import type { LinkTargets } from './targets.ts';

const LARGEST_INLINE_PICTURE = 2 * 1024 * 1024;

/** A link leads to the web, or to something in the catalog. Any other is only text. */
export function Link({ to, targets, children }: { to: string; targets: LinkTargets; children: ComponentChildren }) {
  if (/^(?:https?:\/\/|mailto:)/i.test(to)) {
    return (
      <a href={to} target="_blank" rel="noopener noreferrer nofollow" title={to}>
        {children}
      </a>
    );
  }
  const href = targets.linkTo(to);
  return href ? <a href={href}>{children}</a> : <span title={to}>{children}</span>;
}

/** Text in backticks is a link where it is the path of something in the catalog. A bare word is not taken for one. */
export function CodeSpan({ text, targets }: { text: string; targets: LinkTargets }) {
  const href = /^[^#]*[./]/.test(text) && targets.linkTo(text);
  const code = <code>{text}</code>;
  return href ? <a href={href}>{code}</a> : code;
}

export function Image(props: { from: string; alt: string; targets: LinkTargets; mayLoad: boolean }) {
  const { from, alt, targets, mayLoad } = props;
  const file = targets.fileAt(from);
  if (file && mayLoad && isPicture(file.path) && file.size <= LARGEST_INLINE_PICTURE)
    return <Picture skill={targets.skill} path={file.path} alt={alt} />;
  if (file) return <a href={skillLink(targets.skill, { file: file.path })}>{alt || file.path}</a>;
  return (
    <span class="tag" title={`Not loaded: ${from}`}>
      <ImageOff size={13} /> {alt || 'image'}
    </span>
  );
}
