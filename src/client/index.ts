// Verified reads and downloads of the skills on an MCP server.
export { SkillwayError } from '../errors.ts';
export { connectTo } from './connect.ts';
export type { DownloadOptions, SkillChange } from './download.ts';
export type { RemoteOptions } from './http.ts';
export type { SkillSummary } from './offers.ts';
export type { RequestOptions } from './requests.ts';
export { downloadSkill, getSkillManifest, listSkills, type SkillManifest, syncSkills } from './sync.ts';
