import { hash } from 'node:crypto';
import type { ServerEvent, ServerEventBus, ServerNotifier } from '@modelcontextprotocol/server';
import type { Skill } from '../../catalog/skill.ts';
import { limits } from '../../limits.ts';
import { checkUri } from './failures.ts';

/** An event with `skills` is sent only to callers who may see one of them. */
export type ChangeEvent = ServerEvent & { skills?: readonly Skill[] };

export function notifierOf(bus: ServerEventBus): ServerNotifier {
  return {
    toolsChanged: () => bus.publish({ kind: 'tools_list_changed' }),
    promptsChanged: () => bus.publish({ kind: 'prompts_list_changed' }),
    resourcesChanged: () => bus.publish({ kind: 'resources_list_changed' }),
    resourceUpdated: (uri) => bus.publish({ kind: 'resource_updated', uri }),
  };
}

export function notificationOf(event: ServerEvent): { method: string; params?: { uri: string } } {
  if (event.kind === 'resource_updated')
    return { method: 'notifications/resources/updated', params: { uri: event.uri } };
  return { method: `notifications/${event.kind.replace('_', '/')}` };
}

/**
 * What 2025 clients asked for with `resources/subscribe`. Subscriptions are counted, since over HTTP one `caller` can
 * be many clients.
 */
export class Subscriptions {
  readonly #counts = new Map<string, number>();

  add(uri: string, caller?: string): void {
    checkUri(uri);
    const key = keyOf(uri, caller);
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    if (this.#counts.size > limits.subscribedUris) this.#counts.delete(this.#counts.keys().next().value!);
  }

  remove(uri: string, caller?: string): void {
    const key = keyOf(uri, caller);
    const count = this.#counts.get(key) ?? 0;
    if (count > 1) this.#counts.set(key, count - 1);
    else this.#counts.delete(key);
  }

  wants(event: ServerEvent, caller?: string): boolean {
    return event.kind !== 'resource_updated' || this.#counts.has(keyOf(event.uri, caller));
  }
}

/** Short, however long the URI. */
const keyOf = (uri: string, caller: string | undefined): string => hash('sha256', JSON.stringify([caller, uri]));
