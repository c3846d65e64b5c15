import type { PromptMessage } from '@modelcontextprotocol/server';
import { explain, SkillwayError } from '../../errors.ts';
import { presentSkill } from '../../skills/present-skill.ts';
import type { PromptDefinition } from '../definitions.ts';
import { invalidParams } from '../mcp/failures.ts';
import { completeId } from './complete-id.ts';
import { listOf } from '../../skills/per-revision.ts';
import { readerOf } from './reader-of.ts';
import type { ServedCatalog } from './served-catalog.ts';

export const SKILL_PROMPT = 'skill';

/** Lets a person call any skill as a slash command, manual-only ones included. */
export function skillPrompt(catalog: ServedCatalog): PromptDefinition {
  return {
    name: SKILL_PROMPT,
    title: 'Use a skill',
    description: 'Follow one skill, chosen by name.',
    arguments: [
      {
        name: 'name',
        description: "The skill's id.",
        required: true,
        async complete(typed, _, context) {
          const skills = listOf(await catalog.view(context));
          return completeId(skills, typed, ({ frontmatter }) => frontmatter['user-invocable'] !== false);
        },
      },
      { name: 'request', description: 'What to use it for.' },
    ],
    async handler({ name, request }, context) {
      const reader = await readerOf(catalog, context);
      const instructions = await presentSkill(name.trim(), reader, { arguments: request ?? '' }).catch(
        (error: unknown) => {
          throw SkillwayError.is(error, 'skill-not-found') ? invalidParams(explain(error)) : error;
        },
      );
      const skill = reader.skills.get(name.trim());
      if (skill) reader.usage?.loaded(skill.id);
      const texts = [`Follow this skill.\n\n${instructions}`, ...(request ? [request] : [])];
      return {
        description: skill?.description,
        messages: texts.map((text): PromptMessage => ({ role: 'user', content: { type: 'text', text } })),
      };
    },
  };
}
