import { CircleAlert, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import type { Fetched } from '../state/use-reply.ts';

/** Shown when there is nothing to list. */
export function Notice(props: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      <props.icon size={22} />
      <strong>{props.title}</strong>
      {props.children && <p>{props.children}</p>}
    </div>
  );
}

/** Shown in place of a reply that has failed or is still loading. `children` say what to do after a failure. */
export function Missing({ reply: { error }, children }: { reply: Fetched<unknown>; children?: ComponentChildren }) {
  if (!error) return <div class="loading" role="status" aria-label="Loading" />;
  return (
    <div role="alert">
      <Notice icon={CircleAlert} title={error.message} children={children} />
    </div>
  );
}
