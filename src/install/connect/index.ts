export { connect, type Connected, copyListings } from './connect.ts';
export { disconnect } from './disconnect.ts';
export { parseShim } from './shims.ts';
export type { ConfigChange } from './wiring.ts';
