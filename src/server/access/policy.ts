import type { AuthInfo } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Skill } from '../../catalog/skill.ts';
import type { SkillwayError } from '../../errors.ts';
import type { SkillView } from '../../skills/api.ts';
import type { Definitions, RequestContext } from '../definitions.ts';
import { grantedResources } from './granted-resources.ts';
import { groupsOf } from './identity.ts';
import { matches, namePattern, pathPattern, type Pattern } from './patterns.ts';
import type { ParsedRule } from './policy-file.ts';
import { SkillRules } from './skill-rules.ts';

/** The most grants to cache. Past this, the least recently used one is dropped, and built again when it is needed. */
const MOST_GRANTS = 1000;

export type Caller = Pick<RequestContext, 'authInfo' | 'remote'>;

/** What a policy allows a caller. Callers with the same rules share one grant, and everything that is cached for it. */
export interface Grant {
  readonly usage: boolean;
  readonly sees: (skill: Skill) => boolean;
  /** Whether a skill would be seen at this path in its source. */
  readonly covers: (location: string) => boolean;
  /** Leaves out the tools, prompts and resources that no rule grants. */
  narrow(definitions: Definitions): Definitions;
}

type CompiledRule = Pick<ParsedRule, 'groups' | 'usage'> & Record<'tools' | 'prompts' | 'resources', Pattern[]>;

export interface PolicyListener {
  onWarning(warning: SkillwayError): void;
  /** Called when some callers may now see more, or less. */
  onChange(): void;
}

/** Who sees what. A server keeps one, and replaces its rules when their file changes. */
export class Policy {
  readonly #listener: PolicyListener;
  readonly #grants = new LRUCache<string, Grant>({ max: MOST_GRANTS });
  #byCaller!: WeakMap<AuthInfo, Grant>;
  #rules!: CompiledRule[];
  #skillRules!: SkillRules;
  #catalog: SkillView | undefined;

  constructor(rules: readonly ParsedRule[], listener: PolicyListener) {
    this.#listener = listener;
    this.replace(rules);
  }

  /** Every group that a rule names. */
  get groups(): Set<string> {
    return new Set(this.#rules.flatMap(({ groups }) => groups));
  }

  /** Why some rules grant no skills. */
  get suspensions(): SkillwayError[] {
    return this.#skillRules.suspensions;
  }

  replace(rules: readonly ParsedRule[]): void {
    this.#rules = rules.map(({ groups, usage, tools, prompts, resources }) => ({
      groups: groups.map((group) => group.normalize()),
      usage,
      tools: tools.map(namePattern),
      prompts: prompts.map(namePattern),
      resources: resources.map(namePattern),
    }));
    const skillRules = new SkillRules(
      rules.map(({ skills }) => skills.map(pathPattern)),
      (added) => {
        if (skillRules !== this.#skillRules) return;
        for (const reason of added) this.#listener.onWarning(reason);
        this.#listener.onChange();
      },
    );
    this.#skillRules = skillRules;
    this.#grants.clear();
    this.#byCaller = new WeakMap();
    if (this.#catalog) void this.follow(this.#catalog);
  }

  /** Call it before the catalog is served. */
  async follow(catalog: SkillView): Promise<void> {
    this.#catalog = catalog;
    for (const warning of await this.#skillRules.follow(catalog)) this.#listener.onWarning(warning);
  }

  prepare(skills: readonly Skill[]): Promise<void> {
    return this.#skillRules.prepare(skills);
  }

  /** Undefined for a local caller, who could read the sources anyway. */
  grantOf({ authInfo, remote }: Caller): Grant | undefined {
    if (!remote) return undefined;
    if (!authInfo) return this.#grantTo([]);
    let grant = this.#byCaller.get(authInfo);
    if (!grant) this.#byCaller.set(authInfo, (grant = this.#grantTo(['*', ...groupsOf(authInfo)])));
    return grant;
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
    const skillRules = this.#skillRules;
    const allows = (kind: 'tools' | 'prompts', name: string): boolean =>
      rules.some((rule) => matches(rule[kind], name.normalize()));
    return {
      usage: rules.some(({ usage }) => usage),
      sees: (skill) => skillRules.granting(skill).some((number) => applies[number]),
      covers: (location) => skillRules.covering(location).some((number) => applies[number]),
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
}

/** Caches the result of `make` for each grant, for as long as the grant is in use. */
export function perGrant<Value extends object>(make: (grant: Grant) => Value): (grant: Grant) => Value {
  const made = new WeakMap<Grant, Value>();
  return (grant) => made.get(grant) ?? made.set(grant, make(grant)).get(grant)!;
}
