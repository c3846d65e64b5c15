import { Database } from '../database/database.ts';
import { Pace } from '../pace.ts';
import { addDay, EVENTS, MOST_QUERIES_A_DAY, oldestDayKept, type Tally, type UsageStore } from './tally.ts';

/**
 * Once a day has its limit of queries, new ones are counted without their text. Rows are written in a fixed order, so
 * two replicas cannot deadlock.
 */
const ADD = `
  with batch as (
    select *, event = 'unanswered' and subject <> '' and not exists (
      select from skillway.usage held where (held.day, held.event, held.subject) = (given.day, given.event, given.subject)
    ) as is_new_query
    from json_to_recordset($1) as given (day date, event text, subject text, count bigint)
  ), room as (
    select day, $2 - (
      select count(*) from skillway.usage held where held.day = days.day and event = 'unanswered' and subject <> ''
    ) as free
    from (select distinct day from batch) days
  ), fitted as (
    select day, event, count,
      case when is_new_query and row_number() over (partition by day, is_new_query order by count desc) > free
        then '' else subject end as subject
    from batch join room using (day)
  ), expired as (
    delete from skillway.usage where day < $3
  )
  insert into skillway.usage as held (day, event, subject, count)
  select day, event, subject, sum(count) from fitted where day >= $3 group by 1, 2, 3 order by 1, 2, 3
  on conflict (day, event, subject) do update set count = held.count + excluded.count`;

const READ = `
  select to_char(day, 'YYYY-MM-DD') as day, event, json_agg(json_build_array(subject, count)) as counts
  from skillway.usage where day >= $1 group by usage.day, event`;

export class DatabaseStore implements UsageStore {
  readonly label: string;
  readonly #database: Database;
  readonly #createTables: boolean;

  constructor(url: string, createTables: boolean) {
    this.#createTables = createTables;
    this.#database = new Database(url);
    this.label = this.#database.label;
  }

  async add(tally: Tally): Promise<void> {
    const rows = [...tally].flatMap(([day, counts]) =>
      EVENTS.flatMap((event) => Array.from(counts[event], ([subject, count]) => ({ day, event, subject, count }))),
    );
    if (!(await this.#database.hasSchema())) {
      if (!this.#createTables) throw new Error(`Nothing has been published to ${this.label} yet.`);
      await this.#database.write(async () => {});
    }
    await this.#database.query(ADD, [JSON.stringify(rows), MOST_QUERIES_A_DAY, oldestDayKept()]);
  }

  async read(firstDay: string): Promise<Tally> {
    const tally: Tally = new Map();
    const rows = (await this.#database.hasSchema()) ? await this.#database.query(READ, [firstDay]) : [];
    const pace = new Pace();
    for (const { day, event, counts } of rows) {
      addDay(tally, day, { [event]: counts });
      if (pace.due) await pace.rest();
    }
    return tally;
  }

  close(): Promise<void> {
    return this.#database.close();
  }
}
