import { ArrowLeft, CircleCheck, Compass } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Review } from '../../server/console/review.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Figures } from '../parts/figures.tsx';
import { Finding } from '../parts/finding.tsx';
import { Missing, Notice } from '../parts/notice.tsx';
import { bytes, number } from '../parts/numbers.ts';
import { skillPath } from '../state/api.ts';
import type { FileEntry, SkillDetails } from '../state/replies.ts';
import { linkTo, route, skillLink } from '../state/route.ts';
import { type Fetched, useReply } from '../state/use-reply.ts';
import { Capabilities } from './capabilities.tsx';
import { Files } from './files.tsx';

/** A longer description is folded, so that the tabs stay on a phone's first screen. */
const SHORT_DESCRIPTION = 240;

export function Skill({ id }: { id: string }) {
  const details = useReply<SkillDetails>(skillPath(id));
  const listing = useReply<{ files: FileEntry[] }>(`${skillPath(id)}/files`);
  const review = useReply<Review>(`console/${skillPath(id)}`);
  return (
    <article class="pane" tabIndex={-1} aria-label={id}>
      <a class="up" href={skillLink(undefined)}>
        <ArrowLeft size={15} /> Skills
      </a>
      {details.data ? (
        <Loaded skill={details.data} listing={listing} review={review} />
      ) : (
        <Missing reply={details}>
          <a href={linkTo({ page: 'skills', q: id.split('/').at(-1) })}>Search for it</a>, or see whether it is under{' '}
          <a href={linkTo({ page: 'problems' })}>Problems</a>.
        </Missing>
      )}
    </article>
  );
}

interface LoadedProps {
  skill: SkillDetails;
  listing: Fetched<{ files: FileEntry[] }>;
  review: Fetched<Review>;
}

function Loaded(props: LoadedProps) {
  const { skill, listing, review } = props;
  const { file, tab = file ? 'files' : 'instructions' } = route.value;
  const files = listing.data?.files;
  const { findings, place, source, commit } = review.data ?? {};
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
        <span>{place ?? '\u00a0'}</span>
        {skill.name !== skill.id && <span class="tag">id: {skill.id}</span>}
        {source && <span class="tag">from {source}</span>}
        {commit && (
          <span class="tag" title={commit}>
            commit {commit.slice(0, 12)}
          </span>
        )}
        {skill.manualOnly && <span class="tag">manual only: no model is offered it</span>}
      </p>
      {/* A file that was linked to starts on the first screen. */}
      {!file && <Summary {...props} />}
      <nav class="tabs" aria-label="Parts of the skill">
        {tabs.map(({ name, label, count, tone = '' }) => (
          <a key={name} href={skillLink(skill.id, { tab: name })} aria-current={name === tab}>
            {label}
            {count !== undefined && <span class={`count ${tone}`}>{number(count)}</span>}
          </a>
        ))}
      </nav>
      {tab === 'instructions' && <Markdown text={skill.body} home={{ skill: skill.id, path: 'SKILL.md', files }} />}
      {tab === 'files' && (files ? <Files skill={skill.id} files={files} path={file} /> : <Missing reply={listing} />)}
      {tab === 'findings' && <Findings review={review} />}
      {tab === 'header' && <Fields fields={skill.frontmatter} />}
      {!tabs.some(({ name }) => name === tab) && (
        <Notice icon={Compass} title="There is no such tab.">
          <a href={skillLink(skill.id)}>Read the instructions</a>, or choose a tab above.
        </Notice>
      )}
    </div>
  );
}

function Summary({ skill: { id, description, tokens }, listing, review }: LoadedProps) {
  const [isWhole, setWhole] = useState(false);
  const isFolded = !isWhole && description.length > SHORT_DESCRIPTION;
  const files = listing.data?.files;
  const size = files?.reduce((sum, each) => sum + each.size, 0);
  return (
    <>
      <p class="lead">
        {isFolded ? `${description.slice(0, SHORT_DESCRIPTION).replace(/\s+\S{0,30}$/, '')}… ` : description}
        {isFolded && (
          <button class="inline" onClick={() => setWhole(true)}>
            Show the rest
          </button>
        )}
      </p>
      <Figures
        figures={[
          { label: 'In a shortlist', value: review.data?.listedTokens, note: 'tokens' },
          { label: 'When loaded', value: tokens, note: 'tokens' },
          { label: 'Files', value: files?.length, note: size === undefined ? '' : `(${bytes(size)})` },
        ]}
      />
      {review.data && <Capabilities skill={id} capabilities={review.data.capabilities} />}
    </>
  );
}

function Findings({ review }: { review: Fetched<Review> }) {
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
