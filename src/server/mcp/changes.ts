import type { ServerEvent, ServerEventBus, ServerNotifier } from '@modelcontextprotocol/server';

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

/** Past this, the oldest subscription is forgotten. */
const MOST_SUBSCRIBED_URIS = 10_000;

/** What 2025 clients asked for with `resources/subscribe`. It counts, since those on HTTP share one. */
export class Subscriptions {
  readonly #counts = new Map<string, number>();

  add(uri: string): void {
    this.#counts.set(uri, (this.#counts.get(uri) ?? 0) + 1);
    if (this.#counts.size > MOST_SUBSCRIBED_URIS) this.#counts.delete(this.#counts.keys().next().value!);
  }

  remove(uri: string): void {
    const count = this.#counts.get(uri) ?? 0;
    if (count > 1) this.#counts.set(uri, count - 1);
    else this.#counts.delete(uri);
  }

  wants(event: ServerEvent): boolean {
    return event.kind !== 'resource_updated' || this.#counts.has(event.uri);
  }
}
