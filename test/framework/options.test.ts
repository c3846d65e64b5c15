import {
  App,
  FrontMcp,
  InvalidOptionsError,
  LogLevel,
  Prompt,
  prompt,
  PromptContext,
  Provider,
  ProviderScope,
  Resource,
  ResourceContext,
  ResourceTemplate,
  Skill,
  SkillContext,
  Tool,
  tool,
  ToolContext,
  z,
} from 'skillway/framework';
import { expect, it } from 'vitest';

class Plain {}
const skill = { name: 'prune', description: 'Prunes.', instructions: 'Cut.' };
const info = { name: 'a', version: '1' };

it.each<[any, any, unknown, RegExp]>([
  [Tool, ToolContext, { name: 'two words' }, /name: must be/],
  [Tool, ToolContext, undefined, /expected object/],
  [Tool, ToolContext, { name: 'a', inputschema: {} }, /inputschema/],
  [Tool, ToolContext, { name: 'a', inputSchema: { type: 'object' } }, /inputSchema: must be a zod/],
  [Tool, ToolContext, { name: 'a', inputSchema: z.string() }, /must be an object/],
  [Tool, ToolContext, { name: 'a', inputSchema: { when: z.date() } }, /no JSON Schema/],
  [Tool, ToolContext, { name: 'a', outputSchema: 'video' }, /outputSchema/],
  [Tool, PromptContext, { name: 'a' }, /must extend ToolContext/],
  [Prompt, PromptContext, { name: 'a', arguments: [{ name: 'x' }, { name: 'x' }] }, /"x" is listed twice/],
  [Resource, ResourceContext, { name: 'a', uri: 'notes.txt' }, /uri: must start with a scheme/],
  [Resource, ResourceContext, { name: 'a', uri: 'bed://{id}' }, /ResourceTemplate/],
  [ResourceTemplate, ResourceContext, { name: 'a', uriTemplate: 'bed://{id' }, /uriTemplate/],
  [Skill, SkillContext, { ...skill, name: 'Prune Roses' }, /name: must be/],
  [Skill, SkillContext, { ...skill, description: 'x'.repeat(1025) }, /description: must be 1024/],
  [Skill, SkillContext, { ...skill, instructions: ' ' }, /instructions/],
  [Skill, SkillContext, { ...skill, instructions: { url: 'ftp://127.0.0.1/a' } }, /instructions/],
  [Skill, SkillContext, { ...skill, tools: [Plain] }, /tools\.0: must be a name/],
  [Provider, Plain, { scope: 'daily' }, /scope/],
  [App, Plain, { name: 'a', tools: [Plain] }, /tools\.0: Plain is no class with @Tool/],
  [App, Plain, { name: 'a', tools: [undefined] }, /circular import/],
  [App, Plain, { name: 'a', tools: [prompt({ name: 'p', execute: () => '' })] }, /tools\.0/],
  [App, Plain, { name: 'a', providers: [{ provide: 'x' }] }, /providers\.0: needs one of/],
  [App, Plain, { name: 'a', providers: [{ provide: 'x', useValue: [], scope: 'request' }] }, /all callers share/],
  [FrontMcp, Plain, { info, apps: [Plain] }, /no class with @App/],
  [FrontMcp, Plain, { info, auth: { mode: 'remote' } }, /auth: is not supported; sign-in/],
  [FrontMcp, Plain, { info, http: { entryPath: '/' } }, /entryPath: is not supported; the endpoint is/],
  [Skill, SkillContext, { ...skill, skillPath: ['trees', 'prune'] }, /skillPath: is not supported/],
  [FrontMcp, Plain, { info, skillsConfig: { validation: 'firm' } }, /skillsConfig\.validation/],
])('bad options fail when the class is defined, and name it (%#)', (Decorate, Base, options, fault) => {
  const define = () => {
    @Decorate(options)
    class Faulty extends Base {}
    return Faulty;
  };
  expect(define).toThrow(InvalidOptionsError);
  expect(define).toThrow(`@${Decorate.name} on Faulty: `);
  expect(define).toThrow(fault);
});

it('names a function form, and a decorator without parentheses', () => {
  expect(() => tool({ name: 'dig' } as never)).toThrow('tool("dig"): execute: must be a function.');
  expect(() => Provider(Plain)).toThrow('@Provider on Plain: It needs parentheses.');
});

it("takes FrontMCP's spellings", () => {
  const providers = [{ provide: 'x', scope: ProviderScope.SESSION, useFactory: () => 1 }];
  expect(() => FrontMcp({ info, serve: false, logging: { level: LogLevel.Warn }, providers })(class {})).not.toThrow();
});

it('names a context that is made by hand with no metadata', () => {
  class Bare extends SkillContext {}
  expect(() => new Bare()).toThrow('Bare: It is declared as no skill.');
  expect(new Bare({ metadata: skill }).skillId).toBe('prune');
});
