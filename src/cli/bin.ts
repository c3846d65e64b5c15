#!/usr/bin/env node
// Every prompt waits for the hook, so it has a bundle of its own: one CommonJS file, which Node loads soonest.
const { createRequire } = process.getBuiltinModule('node:module');
if (process.argv[2] === 'hook') createRequire(import.meta.url)('./hook.cjs');
else await import('./main.ts');
