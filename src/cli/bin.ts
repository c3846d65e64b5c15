#!/usr/bin/env node
// Every prompt waits for `hook`, and every commit for `check`. So each is built as one CommonJS file, which Node loads
// fastest.
const { createRequire } = process.getBuiltinModule('node:module');
const command = process.argv[2];
if (command === 'hook' || command === 'check') createRequire(import.meta.url)(`./${command}.cjs`);
else await import('./main.ts');
