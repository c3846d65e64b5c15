import type { Visit } from '../observe/monitor.ts';

/** What each route of the app is given beside its request. */
export type AppEnv = { Bindings: { visit: Visit } };
