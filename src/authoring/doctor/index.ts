export { type Checklist, checkServer, type ChecklistItem } from './checklist.ts';
export type { HostReport, SkillReport } from './host-report.ts';
export { type HostsReport, reportHosts, type ReportOptions } from './report-hosts.ts';
