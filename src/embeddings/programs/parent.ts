// The channel closes however the parent ends, even if it is killed. Exiting would wait for the runtime's threads.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl-C reaches every process of the terminal, and the parent may take it to mean only "stop this answer".
process.on('SIGINT', () => {});

export function tellParent<Reply extends object>(reply: Reply): void {
  process.send!(reply, () => {});
}

export function onParentMessage<Message>(listener: (message: Message) => void): void {
  process.on('message', listener as (message: unknown) => void);
  if (!process.connected) process.exit();
}
