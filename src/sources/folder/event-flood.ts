// On Linux, all the watches of a thread share one queue, which silently drops events when it is full. Node empties it
// in one turn of the event loop, so a long run of events is the only sign of a loss.

/** Half of the queue's usual length. */
const FLOOD = 8192;

const listeners = new Set<() => void>();
let eventsThisTurn = 0;

export function countEvent(): void {
  if (eventsThisTurn++ === 0) setImmediate(() => (eventsThisTurn = 0));
  if (eventsThisTurn === FLOOD) for (const listener of listeners) listener();
}

/** Tells when any watch may have missed an event. Returns the function that stops listening. */
export function onFlood(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
