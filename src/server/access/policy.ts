import type { AuthInfo } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Skill } from '../../catalog/skill.ts';
import { SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { Definitions, RequestContext } from '../definitions.ts';
import { grantedResources } from './granted-resources.ts';
import { groupsOf } from './identity.ts';
import { excludesPartOf, matches, namePattern, pathPattern, pathSubject, type Pattern } from './patterns.ts';
import type { Rule } from './policy-file.ts';

/** Past this many sets of rules, the least recently used grant is built again when it is next needed. */
const MOST_GRANTS = 1000;

export type Caller = Pick<RequestContext, 'authInfo' | 'remote'>;

/** What a policy allows. Callers to whom the same rules apply share one, and all that is derived from it. */
export interface Grant {
  readonly usage: boolean;
  readonly sees: (skill: Skill) => boolean;
  /** Whether a skill would be seen at this path in its source. */
  readonly covers: (location: string) => boolean;
  /** Leaves out the tools, prompts and resources that no rule grants. */
  narrow(definitions: Definitions): Definitions;
}

type CompiledRule = Pick<Rule, 'groups' | 'usage'> & Record<'skills' | 'tools' | 'prompts' | 'resources', Pattern[]>;

export class Policy {
  readonly #rules: CompiledRule[];
  readonly #grants = new LRUCache<string, Grant>({ max: MOST_GRANTS });
  readonly #byCaller = new WeakMap<AuthInfo, Grant>();
  /** The numbers of the rules that grant a skill. */
  readonly #granting = new WeakMap<Skill, number[]>();
  /** One list for all skills that the same rules grant, so that a pass over a large catalog reads little memory. */
  readonly #lists = new Map<string, number[]>();
  /** The skill patterns that have matched nothing. */
  readonly #idle: Set<Pattern>;

  constructor(rules: readonly Rule[]) {
    this.#rules = rules.map(({ groups, usage, skills, tools, prompts, resources }) => ({
      groups: groups.map((group) => group.normalize()),
      usage,
      skills: skills.map(pathPattern),
      tools: tools.map(namePattern),
      prompts: prompts.map(namePattern),
      resources: resources.map(namePattern),
    }));
    this.#idle = new Set(this.#rules.flatMap((rule) => rule.skills));
  }

  /** Undefined for a local caller, who could read the sources anyway. */
  grantOf({ authInfo, remote }: Caller): Grant | undefined {
    if (!remote) return undefined;
    if (!authInfo) return this.#grantTo([]);
    let grant = this.#byCaller.get(authInfo);
    if (!grant) this.#byCaller.set(authInfo, (grant = this.#grantTo(['*', ...groupsOf(authInfo)])));
    return grant;
  }

  /** Matches the rules against these skills between requests, so that no caller's first list does it all at once. */
  async prepare(skills: readonly Skill[]): Promise<void> {
    const pace = new Pace();
    for (const skill of skills) {
      this.#rulesGranting(skill);
      for (const pattern of this.#idle)
        if (pattern.expression.test(pathSubject(skill.location))) this.#idle.delete(pattern);
      if (pace.due) await pace.rest();
    }
  }

  /** A warning for each skill pattern that `prepare` found no match for, such as an id in place of a path. */
  unmatched(skills: readonly Skill[]): SkillwayError[] {
    return Array.from(new Map(Array.from(this.#idle, (pattern) => [pattern.text, pattern])), ([text, pattern]) => {
      const holder = skills.find(({ location }) => excludesPartOf(pattern, location));
      const hint = holder
        ? `It names a part of ${holder.location}, so its rule does not grant that skill.`
        : 'A pattern is a path from the root of a source, not an id.';
      return new SkillwayError('unmatched-pattern', `The policy's "${text}" matches no skill.`, { hint });
    });
  }

  #grantTo(groups: string[]): Grant {
    const held = new Set(groups);
    const applies = this.#rules.map((rule) => rule.groups.some((group) => held.has(group)));
    const key = applies.flatMap((yes, number) => (yes ? number : [])).join();
    const grant = this.#grants.get(key) ?? this.#build(applies);
    this.#grants.set(key, grant);
    return grant;
  }

  #build(applies: boolean[]): Grant {
    const rules = this.#rules.filter((_, number) => applies[number]);
    const allows = (kind: 'tools' | 'prompts', name: string): boolean =>
      rules.some((rule) => matches(rule[kind], name.normalize()));
    return {
      usage: rules.some(({ usage }) => usage),
      sees: (skill) => this.#rulesGranting(skill).some((number) => applies[number]),
      covers: (location) => rules.some((rule) => grants(rule, location)),
      narrow: ({ tools, unlistedTools, internalTools, prompts, resources }) => ({
        tools: tools?.filter(({ name }) => allows('tools', name)),
        unlistedTools: unlistedTools?.filter(({ name }) => allows('tools', name)),
        internalTools,
        prompts: prompts?.filter(({ name }) => allows('prompts', name)),
        resources: grantedResources(
          resources,
          rules.map((rule) => rule.resources),
        ),
      }),
    };
  }

  #rulesGranting(skill: Skill): number[] {
    let numbers = this.#granting.get(skill);
    if (!numbers) {
      numbers = this.#rules.flatMap((rule, number) => (grants(rule, skill.location) ? number : []));
      numbers = this.#lists.get(numbers.join()) ?? numbers;
      this.#lists.set(numbers.join(), numbers);
      this.#granting.set(skill, numbers);
    }
    return numbers;
  }
}

/** A skill is served whole or not at all. */
function grants({ skills }: CompiledRule, location: string): boolean {
  return matches(skills, pathSubject(location)) && !skills.some((pattern) => excludesPartOf(pattern, location));
}

/** Remembers what `make` gives for each grant, for as long as the grant is in use. */
export function perGrant<Value extends object>(make: (grant: Grant) => Value): (grant: Grant) => Value {
  const made = new WeakMap<Grant, Value>();
  return (grant) => made.get(grant) ?? made.set(grant, make(grant)).get(grant)!;
}
