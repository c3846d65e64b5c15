/** Yields what `work` emits, then returns its result. A reader that leaves early aborts the work. */
export async function* streamOf<Item, Result>(
  work: (emit: (item: Item) => void, signal: AbortSignal) => Promise<Result>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Item, Result> {
  const left = new AbortController();
  const items: Item[] = [];
  let working = true;
  let wake = () => {};
  const emit = (item: Item) => {
    items.push(item);
    wake();
  };
  const end = () => {
    working = false;
    wake();
  };
  const result = work(emit, signal ? AbortSignal.any([signal, left.signal]) : left.signal);
  result.then(end, end);
  try {
    while (working || items.length > 0) {
      if (items.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      for (const item of items.splice(0)) {
        signal?.throwIfAborted();
        yield item;
      }
    }
    return await result;
  } finally {
    if (working) left.abort();
  }
}
