import { Download, File, FileQuestion } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { Markdown } from '../markdown/markdown.tsx';
import { isPicture, Picture } from '../markdown/picture.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { bytes } from '../parts/numbers.ts';
import { filePath, get } from '../state/api.ts';
import type { FileEntry } from '../state/replies.ts';
import { skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';

const LARGEST_TEXT_PREVIEW = 512 * 1024;

interface FileProps {
  skill: string;
  file: FileEntry;
  files: FileEntry[];
}

export function FileList({ skill, files }: Omit<FileProps, 'file'>) {
  return (
    <ul class="card files">
      {files.map(({ path, size }) => (
        <li key={path}>
          <a href={skillLink(skill, { file: path })}>
            <File size={15} />
            <span>{path}</span>
            <small>{bytes(size)}</small>
          </a>
        </li>
      ))}
    </ul>
  );
}

export function FileView(props: FileProps) {
  const { skill, file } = props;
  const [error, setError] = useState<Error>();
  return (
    <section class="card file">
      <header>
        <h2>{file.path}</h2>
        <small>{bytes(file.size)}</small>
        <button class="quiet" onClick={() => download(skill, file.path).catch(setError)}>
          <Download size={14} /> Download
        </button>
      </header>
      {error && <Missing reply={{ error }} />}
      {isPicture(file.path) ? (
        <Picture skill={skill} path={file.path} alt={file.path} />
      ) : file.size > LARGEST_TEXT_PREVIEW ? (
        <Notice icon={FileQuestion} title="This file is too large to show here." />
      ) : (
        <Text {...props} />
      )}
    </section>
  );
}

function Text({ skill, file: { path }, files }: FileProps) {
  const reply = useReply(filePath(skill, path), { read: (response) => response.text() });
  if (reply.data === undefined) return <Missing reply={reply} />;
  if (reply.data.includes('\0')) return <Notice icon={FileQuestion} title="This file is not text." />;
  // The main file is rendered under Instructions, so here it shows as it is served.
  if (/\.md$/i.test(path) && path !== 'SKILL.md') return <Markdown text={reply.data} home={{ skill, path, files }} />;
  return <pre>{reply.data}</pre>;
}

/** A plain link could not carry the token. */
async function download(skill: string, path: string): Promise<void> {
  const content = await (await get(filePath(skill, path))).blob();
  // A blob's address has this page's origin, so it must never have a type that a browser would run.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: path.split('/').at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
