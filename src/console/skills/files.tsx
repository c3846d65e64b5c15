import { Download, File, FileQuestion } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { findFences } from '../../format/header/fences.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { isPicture, Picture } from '../markdown/picture.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { bytes } from '../parts/numbers.ts';
import { pageOffset, Pager } from '../parts/pager.tsx';
import { filePath, get } from '../state/api.ts';
import type { FileEntry } from '../state/replies.ts';
import { skillLink } from '../state/route.ts';
import { useReply } from '../state/use-reply.ts';

const LARGEST_TEXT_PREVIEW = 512 * 1024;
const PAGE_SIZE = 300;

interface FileProps {
  skill: string;
  file: FileEntry;
  files: FileEntry[];
}

/** The file at `path`, or the files in the folder there. With no `path`, all the skill's files. */
export function Files({ skill, files, path }: Omit<FileProps, 'file'> & { path?: string }) {
  const file = files.find((each) => each.path === path);
  if (file) return <FileView key={path} skill={skill} file={file} files={files} />;
  const listed = path ? files.filter((each) => each.path.startsWith(`${path}/`)) : files;
  if (listed.length === 0) {
    return (
      <Notice icon={FileQuestion} title={`This skill has no file "${path}".`}>
        It may have been moved or removed. <a href={skillLink(skill, { tab: 'files' })}>See its files</a>.
      </Notice>
    );
  }
  return (
    <>
      <FileList skill={skill} files={listed.slice(pageOffset(), pageOffset() + PAGE_SIZE)} />
      <Pager total={listed.length} pageSize={PAGE_SIZE} />
    </>
  );
}

function FileList({ skill, files }: Omit<FileProps, 'file'>) {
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

function FileView(props: FileProps) {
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
  if (!/\.(?:md|markdown)$/i.test(path) || path === 'SKILL.md') return <pre>{reply.data}</pre>;
  // As Markdown, a header would be one long heading.
  const fences = findFences(reply.data);
  const bodyStart = typeof fences === 'object' && fences.open === 0 ? fences.body : 0;
  return (
    <>
      {bodyStart > 0 && <pre class="file-header">{reply.data.slice(0, bodyStart)}</pre>}
      <Markdown text={reply.data.slice(bodyStart)} home={{ skill, path, files }} />
    </>
  );
}

/** Downloads through a script, because a plain link cannot carry the token. */
async function download(skill: string, path: string): Promise<void> {
  const content = await (await get(filePath(skill, path))).blob();
  // A blob's address has this page's origin, so it must never have a type that a browser would run.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: path.split('/').at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
