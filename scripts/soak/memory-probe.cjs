// Loaded into the server, to tell how much of its heap is really in use.
process.on('message', () => {
  globalThis.gc?.();
  process.send?.(process.memoryUsage());
});
process.channel?.unref();
