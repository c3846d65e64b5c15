import type { Database } from '../../database/database.ts';
import { digestOfVersion, type Head, readEnded, readEntries, readHead } from '../../database/versions.ts';
import { SkillwayError } from '../../errors.ts';
import { holdSkills, readPolicies, StoredSkill } from './stored-skill.ts';

type Skills = ReadonlyMap<string, StoredSkill>;

/** One whole version of the database's catalog, by location. */
export class Replica {
  head: Head | undefined;
  skills: Skills = new Map();
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Moves to the newest version, or fails and stays. With `holdFiles`, only once it holds that version's files. */
  async catchUp({ holdFiles }: { holdFiles: boolean }): Promise<void> {
    const head = await readHead(this.#database);
    if (!head && this.head) throw new SkillwayError('database-failed', 'The database no longer has any version.');
    if (head && head.digest !== this.head?.digest) {
      // After a restore from backup, or after old versions were dropped, the changes since our version may not give the
      // new one.
      const skills = (this.head && (await this.#read(head, this.head.number))) ?? (await this.#read(head, 0));
      // A publish may have dropped this version while it was being read.
      if (!skills && (await readHead(this.#database))?.number !== head.number) return this.catchUp({ holdFiles });
      if (!skills) throw new SkillwayError('digest-mismatch', `Version ${head.number} does not match its digest.`);
      await readPolicies(
        this.#database,
        [...skills.values()].filter((skill) => skill !== this.skills.get(skill.location)),
      );
      if (holdFiles) await holdSkills(this.#database, skills.values());
      this.skills = skills;
    }
    this.head = head;
  }

  /** Applies what came `after` a version. Gives nothing unless the result has the head's digest. */
  async #read(head: Head, after: number): Promise<Skills | undefined> {
    const skills = new Map(after > 0 ? this.skills : []);
    if (after > 0) for (const location of await readEnded(this.#database, head.number, after)) skills.delete(location);
    for (const row of await readEntries(this.#database, head.number, after)) {
      const earlier = this.skills.get(row.location);
      const skill = earlier?.digest === row.digest ? earlier : new StoredSkill(row);
      if (earlier && earlier !== skill) skill.inherit(earlier);
      skills.set(row.location, skill);
    }
    return digestOfVersion(skills.values()) === head.digest ? skills : undefined;
  }
}
