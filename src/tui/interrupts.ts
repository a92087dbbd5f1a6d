/** Has SIGINT call a handler in place of ending the program. Returns the way back. */
export function claimInterrupts(handler: () => void): () => void {
  const earlier = process.listeners("SIGINT");
  process.on("SIGINT", handler);
  for (const listener of earlier) process.off("SIGINT", listener);
  return () => {
    for (const listener of earlier) process.on("SIGINT", listener);
    process.off("SIGINT", handler);
  };
}
