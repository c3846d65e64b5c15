export { acceptedContent, inputRequired, inputResponse, ResourceNotFoundError } from '@modelcontextprotocol/server';
export type { AccessOptions, PolicyDocument, PolicyRule, StaticToken } from './access/options.ts';
export { addSkills, type AddSkillsOptions } from './add-skills.ts';
export type * from './api.ts';
export { createServer } from './create-server.ts';
export type * from './definitions.ts';
export type { ObserveOptions } from './observe/activity.ts';
export { jsonLog, type Log, type LogEntry } from './observe/log.ts';
