export { acceptedContent, inputRequired, inputResponse, ResourceNotFoundError } from '@modelcontextprotocol/server';
export { addSkills, type AddSkillsOptions } from './add-skills.ts';
export type * from './api.ts';
export { createServer } from './create-server.ts';
export type * from './definitions.ts';
