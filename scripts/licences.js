import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A bundle holds copies of its libraries, so their licences go with it. Takes esbuild's metafiles. */
export function licencesOf(metafiles, root = '.') {
  const folders = metafiles
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const notices = [...new Set(folders)].map((folder) => {
    const name = folder.split('node_modules/').at(-1);
    return `${name}\n\n${licenceOf(name, resolve(root, folder))}`;
  });
  return [...new Set(notices)].sort((a, b) => a.localeCompare(b)).join('\n\n');
}

function licenceOf(name, folder) {
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (file) return readFileSync(join(folder, file), 'utf8');
  // A few packages come without their licence file.
  if (name.startsWith('onnxruntime-'))
    return readFileSync('LICENSE', 'utf8').replace(/^Copyright .*/m, 'Copyright (c) Microsoft Corporation');
  const { license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  if (license !== 'Apache-2.0') throw new Error(`${name} has no licence file.`);
  return 'Apache License, Version 2.0. Its text stands in this file, under @anthropic-ai/sandbox-runtime.\n';
}
