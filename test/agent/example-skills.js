import { AgentSkill } from 'skillway/agent';
import { skillText } from '../support/folders.js';

export const tides = () =>
  new AgentSkill({
    name: 'tides',
    description: 'Give the times of high and low tide at a harbour.',
    triggerHint: 'When someone wants tide times, slack water or the tidal range',
    systemPrompt: 'You read tide tables.',
  });

export const recipes = () =>
  new AgentSkill({
    name: 'recipes',
    description: 'Suggest a recipe for the ingredients at hand.',
    triggerHint: 'recipe, cook, bake',
    systemPrompt: 'You are a cook.',
  });

export const invoices = () =>
  new AgentSkill({ name: 'invoices', description: 'Draft an invoice for a customer, with tax and payment terms.' });

export const files = {
  'tides/SKILL.md': skillText('tides', tides().description, { body: 'You read tide tables.\n' }),
  'recipes/SKILL.md': skillText('recipes', recipes().description, { body: 'Cook from references/pantry.md.\n' }),
  'recipes/references/pantry.md': 'Flour and leeks.',
  'invoices.skill.md': skillText('invoices', invoices().description),
};
