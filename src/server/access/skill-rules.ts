import { isMainFile } from '../../catalog/layout.ts';
import type { Skill } from '../../catalog/skill.ts';
import { SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { excludesPartOf, matches, matchesFixedPart, pathSubject, type Pattern } from './patterns.ts';

interface Granting {
  numbers: number[];
  /** Set when any rule has been suspended or restored since this list was made. */
  isOutdated?: boolean;
}

/**
 * Works out which rules grant which skills. If an exclusion matches nothing, the folder that it hid may have been
 * renamed. Its rule is then suspended: it grants no skills until the exclusion matches again.
 */
export class SkillRules {
  /** The skill patterns of each rule. */
  readonly #rules: Pattern[][];
  readonly #onSuspensions: (added: SkillwayError[]) => void;
  /** The numbers of the rules that grant a skill. A skill that has left the catalog keeps those that it had. */
  readonly #granting = new WeakMap<Skill, Granting>();
  /** One list for all skills that the same rules grant, so that a pass over a large catalog reads little memory. */
  readonly #lists = new Map<string, Granting>();
  /** For each exclusion, a skill that it matched, which saves a pass over the catalog after most changes. */
  readonly #matched = new Map<Pattern, Skill | undefined>();
  /** For a skill at the root of its source, the rules that exclude a skill in its folder. It holds for one revision. */
  readonly #excludingWithin = new Map<Skill, boolean[]>();
  #suspensions = new Map<Pattern, SkillwayError>();
  #catalog: SkillView | undefined;
  #revision: number | undefined;

  /** `onSuspensions` is called whenever a rule is suspended or restored. */
  constructor(rules: Pattern[][], onSuspensions: (added: SkillwayError[]) => void) {
    this.#rules = rules;
    this.#onSuspensions = onSuspensions;
  }

  /** Why rules are suspended. */
  get suspensions(): SkillwayError[] {
    this.#catchUp();
    return [...this.#suspensions.values()];
  }

  /** Takes the catalog, and gives a warning for each other pattern that matches nothing, such as an id. */
  async follow(catalog: SkillView): Promise<SkillwayError[]> {
    this.#catalog = catalog;
    const skills = catalog.list();
    await this.prepare(skills);
    const idle = new Set(this.#rules.flat().filter((pattern) => !this.#suspensions.has(pattern)));
    const pace = new Pace();
    for (const { location } of skills) {
      for (const pattern of idle) if (pattern.expression.test(pathSubject(location))) idle.delete(pattern);
      if (pace.due) await pace.rest();
    }
    // A pattern may match only copies. Those are listed only in a view that hides their original.
    for (const pattern of idle)
      if (catalog.where(({ location }) => pattern.expression.test(pathSubject(location))).list().length > 0)
        idle.delete(pattern);
    return Array.from(new Map(Array.from(idle, (pattern) => [pattern.text, pattern])), ([text, pattern]) => {
      const holder = skills.find(({ location }) => excludesPartOf(pattern, location));
      const hint = holder
        ? `It names a part of ${holder.location}, so its rule does not grant that skill.`
        : 'A pattern is a path from the root of a source, not an id.';
      return new SkillwayError('unmatched-pattern', `The policy's "${text}" matches no skill.`, { hint });
    });
  }

  /** Matches the rules against these skills between requests, so that no caller's first list does it all at once. */
  async prepare(skills: readonly Skill[]): Promise<void> {
    const pace = new Pace();
    this.#catchUp();
    for (const skill of skills) {
      this.granting(skill);
      if (pace.due) await pace.rest();
    }
  }

  granting(skill: Skill): number[] {
    const numbers = this.#grantingByPlace(skill);
    if (!isMainFile(skill.location)) return numbers;
    // A root skill has the files of its source's other skills among its own.
    const excluding = this.#excludingWithin.get(skill) ?? this.#rules.map((rule) => this.#excludesWithin(rule, skill));
    this.#excludingWithin.set(skill, excluding);
    return numbers.filter((number) => !excluding[number]);
  }

  #excludesWithin(rule: Pattern[], root: Skill): boolean {
    const folder = root.path.slice(0, -root.location.length);
    const exclusions = rule.filter(({ excludes }) => excludes);
    const isExcluded = ({ path, location }: Skill): boolean =>
      path.startsWith(folder) && exclusions.some(({ expression }) => expression.test(pathSubject(location)));
    return exclusions.length > 0 && this.#catalog?.where(isExcluded).list().length !== 0;
  }

  #grantingByPlace(skill: Skill): number[] {
    this.#catchUp();
    const known = this.#granting.get(skill);
    if (known && !(known.isOutdated && this.#catalog?.get(skill.id) === skill)) return known.numbers;
    const numbers = this.covering(skill.location);
    const shared = this.#lists.get(numbers.join()) ?? { numbers };
    this.#lists.set(numbers.join(), shared);
    this.#granting.set(skill, shared);
    return shared.numbers;
  }

  /** The numbers of the rules that would grant a skill at this path. A skill is served whole or not at all. */
  covering(location: string): number[] {
    this.#catchUp();
    const blocks = (pattern: Pattern): boolean => this.#suspensions.has(pattern) || excludesPartOf(pattern, location);
    const subject = pathSubject(location);
    return this.#rules.flatMap((rule, number) => (matches(rule, subject) && !rule.some(blocks) ? number : []));
  }

  /** Runs before every answer, and not on an event, so that no request falls between a change and its suspension. */
  #catchUp(): void {
    const catalog = this.#catalog;
    if (!catalog || catalog.revision === this.#revision) return;
    this.#revision = catalog.revision;
    this.#excludingWithin.clear();
    const before = this.#suspensions;
    this.#suspensions = new Map();
    for (const [number, rule] of this.#rules.entries())
      for (const pattern of rule)
        if (pattern.excludes && pattern.fixed && !this.#hasMatch(pattern, catalog))
          this.#suspensions.set(pattern, before.get(pattern) ?? suspension(pattern, number));

    const added = [...this.#suspensions].flatMap(([pattern, reason]) => (before.has(pattern) ? [] : reason));
    if (added.length === 0 && before.size === this.#suspensions.size) return;
    for (const list of this.#lists.values()) list.isOutdated = true;
    this.#lists.clear();
    queueMicrotask(() => this.#onSuspensions(added));
  }

  #hasMatch(pattern: Pattern, catalog: SkillView): boolean {
    const fits = (skill: Skill | undefined): boolean =>
      skill !== undefined && (matchesFixedPart(pattern, skill.location) || excludesPartOf(pattern, skill.location));
    // `list` leaves out unlisted skills. Those are defined in code, where the folder is the name, so look one up by id.
    const likely = [this.#matched.get(pattern)?.id, pattern.fixed.split('/')[0]].map((id) => catalog.get(id ?? ''));
    const match = likely.find(fits) ?? catalog.where(fits).list()[0];
    this.#matched.set(pattern, match);
    return match !== undefined;
  }
}

function suspension({ text }: Pattern, number: number): SkillwayError {
  const message = `Rule ${number + 1} of the policy grants no skills, because its exclusion "${text}" matches no skill.`;
  return new SkillwayError('unmatched-exclusion', message, {
    hint: 'What it hid may have moved. Correct the path, which starts at the root of a source, or remove the exclusion.',
  });
}
