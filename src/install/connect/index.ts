export { connect, type Connected, type ConnectOptions } from './connect.ts';
export { disconnect, type Disconnected } from './disconnect.ts';
export { parseShim, type Shim } from './shims.ts';
export type { Change } from './wiring.ts';
