export { connect, type ConnectOptions } from './connect.ts';
export { type ScriptedCall, type ScriptedModel, scriptedModel, type ScriptedReply } from './scripted-model.ts';
