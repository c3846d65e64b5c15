// Prometheus's text format, version 0.0.4. No label's value comes from a caller or a skill.

export const METRICS_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
const BUCKET_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, Infinity];

type Sample = [labels: Record<string, string | number>, value: number, suffix?: string];

function family(name: string, type: string, help: string, samples: Sample[] | number): string {
  const lines = (typeof samples === 'number' ? [[{}, samples] as Sample] : samples).map(([labels, value, suffix]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(String(text))}`);
    return `${name}${suffix ?? ''}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

export interface Readings {
  requests: RequestMetrics;
  events: Record<string, number>;
  skills: number;
  healthy: boolean;
  listeners: number;
}

export function serverMetrics({ requests, events, skills, healthy, listeners }: Readings): string {
  const { user, system } = process.cpuUsage();
  const byEvent = Object.entries(events).map(([event, count]): Sample => [{ event }, count]);
  return [
    requests.text(),
    family('skillway_usage_total', 'counter', 'Skills shown and loaded, and searches unanswered.', byEvent),
    family('skillway_skills', 'gauge', 'The skills that this caller may see.', skills),
    family('skillway_catalog_healthy', 'gauge', '1 while every source answers.', Number(healthy)),
    family('skillway_listeners', 'gauge', 'Open streams of changes.', listeners),
    family('process_cpu_seconds_total', 'counter', 'CPU time, user and system.', (user + system) / 1e6),
    family('process_resident_memory_bytes', 'gauge', 'Resident memory.', process.memoryUsage.rss()),
    family('process_start_time_seconds', 'gauge', 'When the process started.', performance.timeOrigin / 1000),
  ].join('');
}

export class RequestMetrics {
  readonly #operations = new Map<string, { statuses: Map<number, number>; buckets: number[]; seconds: number }>();

  add(operation: string, status: number, seconds: number): void {
    let tally = this.#operations.get(operation);
    if (!tally) {
      tally = { statuses: new Map(), buckets: BUCKET_SECONDS.map(() => 0), seconds: 0 };
      this.#operations.set(operation, tally);
    }
    tally.statuses.set(status, (tally.statuses.get(status) ?? 0) + 1);
    tally.buckets[BUCKET_SECONDS.findIndex((most) => seconds <= most)]++;
    tally.seconds += seconds;
  }

  text(): string {
    const counts: Sample[] = [];
    const times: Sample[] = [];
    for (const [operation, { statuses, buckets, seconds }] of this.#operations) {
      for (const [status, count] of statuses) counts.push([{ operation, status }, count]);
      let total = 0;
      for (const [at, most] of BUCKET_SECONDS.entries())
        times.push([{ operation, le: most === Infinity ? '+Inf' : most }, (total += buckets[at]), '_bucket']);
      times.push([{ operation }, seconds, '_sum'], [{ operation }, total, '_count']);
    }
    return (
      family('skillway_requests_total', 'counter', 'HTTP requests, by MCP method or route.', counts) +
      family('skillway_request_duration_seconds', 'histogram', 'Time until the answer begins.', times)
    );
  }
}
