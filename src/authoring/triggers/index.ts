export { type Baseline, readBaseline, saveBaseline } from './baseline.ts';
export type { ScoredSkill } from './evidence.ts';
export type { CaseResult } from './judge.ts';
export type { Competition, TriggerReport } from './report.ts';
export { testTriggers, type TriggerOptions } from './test-triggers.ts';
export type { SkippedCase, TriggerCase } from './trigger-case.ts';
