/**
 * Runs `work` one call at a time. All calls that arrive during a run share the next run, which gets their arguments.
 */
export function oneAtATime<Ask>(work: (asks: (Ask | undefined)[]) => Promise<void>): (ask?: Ask) => Promise<void> {
  const asks: (Ask | undefined)[] = [];
  let last: Promise<void> = Promise.resolve();
  const start = (): Promise<void> => work(asks.splice(0));
  return (ask) => (asks.push(ask) === 1 ? (last = last.then(start, start)) : last);
}
