import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding } from '../../authoring/index.ts';
import { describeRule } from '../../check/codes.ts';
import { version } from '../../version.ts';
import { fullMessage, repositoryPath } from './github.ts';

function uriOf(path: string): string {
  const near = repositoryPath(path);
  return isAbsolute(near) ? pathToFileURL(near).href : near.split('/').map(encodeURIComponent).join('/');
}

/** A SARIF 2.1.0 log, as code scanning services take it. */
export function asSarif(findings: readonly Finding[]): object {
  const rules = [...new Set(findings.map(({ code }) => code))].map((id) => {
    const [short, effect] = describeRule(id);
    const full = { text: `${short} ${effect}` };
    return { id, shortDescription: { text: short }, fullDescription: full, help: full };
  });
  const results = findings.map((finding) => ({
    ruleId: finding.code,
    level: finding.severity,
    // Braces mark placeholders in SARIF.
    message: { text: fullMessage(finding).replace(/[{}]/g, '$&$&') },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(finding.path) },
          region: { startLine: finding.line ?? 1, startColumn: finding.column ?? 1 },
        },
      },
    ],
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'skillway', version, rules } }, columnKind: 'utf16CodeUnits', results }],
  };
}
