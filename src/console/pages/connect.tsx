import type { HostGuide } from '../../server/console/host-guides.ts';
import { Choices } from '../parts/choices.tsx';
import { Missing } from '../parts/notice.tsx';
import { Snippet } from '../parts/snippet.tsx';
import { linkTo, route, site } from '../state/route.ts';
import { session } from '../state/session.ts';
import { useStore } from '../state/store.ts';
import { useReply } from '../state/use-reply.ts';

export function Connect({ version = 'VERSION' }: { version?: string }) {
  const { host } = useStore(route);
  const query = `url=${encodeURIComponent(site)}${session.value.token ? '&auth' : ''}`;
  const reply = useReply<{ hosts: HostGuide[] }>(`console/hosts?${query}`);
  const hosts = reply.data?.hosts;
  const chosen = hosts?.find(({ id }) => id === host) ?? hosts?.[0];
  return (
    <div class="page">
      <h1>Connect a host</h1>
      <p class="lead">
        A connected agent searches this catalog when it needs a skill, and loads only the one that fits.
      </p>
      {hosts && chosen ? (
        <div class="sided">
          <Choices label="Hosts" chosen={chosen.id}>
            {hosts.map(({ id, name }) => (
              <a key={id} href={linkTo({ page: 'connect', host: id })} aria-current={id === chosen.id}>
                {name}
              </a>
            ))}
          </Choices>
          <Guide {...chosen} version={version} />
        </div>
      ) : (
        <Missing reply={reply} />
      )}
    </div>
  );
}

function Guide({ name, command, config, variables, version }: HostGuide & { version: string }) {
  return (
    <section class="card guide">
      <h2>{name}</h2>
      <p>
        First get the <code>skillway</code> command, which needs Node 20.19 or later. The package of that name on the
        npm registry is not ours, so ask whoever runs this server for the source, and run this in it.
      </p>
      <Snippet label="Shell" text={`npm ci && npm pack\nnpm install -g ./skillway-${version}.tgz`} />
      {variables && (
        <>
          <p>This server needs your token. Put it in the environment, so that no file holds it.</p>
          <Snippet label="Shell" text={variables} />
        </>
      )}
      <p>
        {config
          ? 'Run this in your project. It tries the server, then writes the entry and, where the host has one, the prompt hook.'
          : `${name} reads skills from a folder. Run this in your project, with the names of the skills that you want in place of SKILL-NAME.`}
      </p>
      <Snippet label="Shell" text={command} />
      {config && (
        <>
          <p>Or add just the entry yourself.</p>
          <Snippet label={config.file} text={config.text} />
          <p class="muted">
            Then start {name}
            {config.approval && `, and ${config.approval}`}.
          </p>
        </>
      )}
    </section>
  );
}
