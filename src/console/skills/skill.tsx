import { ArrowLeft, CircleCheck } from 'lucide-preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Review } from '../../server/console/review.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Figures } from '../parts/figures.tsx';
import { Finding } from '../parts/finding.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { bytes, number } from '../parts/numbers.ts';
import { skillPath } from '../state/api.ts';
import type { FileEntry, SkillDetails } from '../state/replies.ts';
import { route, skillLink } from '../state/route.ts';
import { type Reply, useReply } from '../state/use-reply.ts';
import { FileList, FileView } from './files.tsx';

export function Skill({ id }: { id: string }) {
  const details = useReply<SkillDetails>(skillPath(id));
  const listing = useReply<{ files: FileEntry[] }>(`${skillPath(id)}/files`);
  const review = useReply<Review>(`console/${skillPath(id)}`);
  const back = useRef<HTMLAnchorElement>(null);
  // On a narrow screen the skill takes the list's place, and the focus with it.
  useEffect(() => {
    if (back.current!.offsetParent) back.current!.parentElement!.focus();
  }, []);

  return (
    <article class="pane" tabIndex={-1} aria-label={id}>
      <a class="back" ref={back} href={skillLink(undefined)}>
        <ArrowLeft size={15} /> Skills
      </a>
      {details.data ? <Loaded skill={details.data} listing={listing} review={review} /> : <Missing reply={details} />}
    </article>
  );
}

function Loaded(props: { skill: SkillDetails; listing: Reply<{ files: FileEntry[] }>; review: Reply<Review> }) {
  const { skill, listing, review } = props;
  const { file, tab = file ? 'files' : 'instructions' } = route.value;
  const files = listing.data?.files;
  const opened = files?.find(({ path }) => path === file);
  const size = files?.reduce((sum, each) => sum + each.size, 0);
  const findings = review.data?.findings;
  const tabs = [
    { name: 'instructions', label: 'Instructions' },
    { name: 'files', label: 'Files', count: files?.length },
    { name: 'findings', label: 'Findings', count: findings?.length, tone: findings?.[0]?.severity },
    { name: 'header', label: 'Header' },
  ];

  return (
    <div>
      <h1>{skill.name}</h1>
      <p class="where">
        <span>{review.data?.place ?? '\u00a0'}</span>
        {skill.name !== skill.id && <span class="tag">id: {skill.id}</span>}
        {skill.origin && <span class="tag">from {skill.origin}</span>}
        {skill.manualOnly && <span class="tag">manual only: no model is offered it</span>}
      </p>
      <p class="lead">{skill.description}</p>
      <Figures
        figures={[
          { label: 'In a shortlist', value: review.data?.listedTokens, note: 'tokens' },
          { label: 'When loaded', value: skill.tokens, note: 'tokens' },
          { label: 'Files', value: files?.length, note: size === undefined ? '' : `(${bytes(size)})` },
        ]}
      />
      <nav class="tabs" aria-label="Parts of the skill">
        {tabs.map(({ name, label, count, tone = '' }) => (
          <a key={name} href={skillLink(skill.id, { tab: name })} aria-current={name === tab}>
            {label}
            {count !== undefined && <span class={`count ${tone}`}>{number(count)}</span>}
          </a>
        ))}
      </nav>
      {tab === 'instructions' && <Markdown text={skill.body} home={{ skill: skill.id, path: 'SKILL.md', files }} />}
      {tab === 'files' && !files && <Missing reply={listing} />}
      {tab === 'files' && files && !opened && <FileList skill={skill.id} files={files} />}
      {tab === 'files' && opened && <FileView key={file} skill={skill.id} file={opened} files={files!} />}
      {tab === 'findings' && <Findings review={review} />}
      {tab === 'header' && <Fields fields={skill.frontmatter} />}
    </div>
  );
}

function Findings({ review }: { review: Reply<Review> }) {
  if (!review.data) return <Missing reply={review} />;
  const { findings } = review.data;
  if (findings.length === 0) return <Notice icon={CircleCheck} title="No rule finds fault with this skill." />;
  return (
    <ul class="card">
      {findings.map((finding) => (
        <Finding finding={finding} />
      ))}
    </ul>
  );
}

function Fields({ fields }: { fields: Record<string, unknown> }) {
  return (
    <dl class="card fields">
      {Object.entries(fields).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'string' ? value : <code>{JSON.stringify(value, undefined, 2)}</code>}</dd>
        </div>
      ))}
    </dl>
  );
}
