// What the last scan of a cached copy found, so that a server can start on it without running git.
import { hash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Scan } from '../../catalog/source.ts';
import { version } from '../../version.ts';
import { stampOf, statOf } from '../folder/stamp.ts';

export interface LastScan {
  commit: string;
  scan: Scan;
}

/** Differs for another release, for another source, and once a main file has been touched. */
function proofOf(label: string, { commit, scan }: LastScan): string {
  const stamps = scan.entries.map(({ file }) => stampOf(statOf(file!)));
  return hash('sha256', JSON.stringify([version, label, commit, scan, stamps]));
}

export function readLastScan(file: string, label: string): LastScan | undefined {
  try {
    const { proof, ...last } = JSON.parse(readFileSync(file, 'utf8'));
    return proof === proofOf(label, last) ? last : undefined;
  } catch {
    return undefined;
  }
}

export function writeLastScan(file: string, label: string, last: LastScan): void {
  try {
    writeFileSync(file, JSON.stringify({ proof: proofOf(label, last), ...last }));
  } catch {
    // Remove an older record, which would be taken for the clone's current state.
    rmSync(file, { force: true });
  }
}
