import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { folderSource } from 'skillway';
import { folder, writeFiles } from '../support/folders.js';
import { describeSource } from './contract.js';

describeSource('a folder', (files) => {
  const root = folder(files);
  const update = (next) => {
    for (const name of readdirSync(root)) rmSync(join(root, name), { recursive: true });
    writeFiles(root, next);
  };
  return { source: folderSource(root), update };
});
