import { write } from "node:fs";
import { errorCode } from "../protocol/errors.ts";

/** Writes to a file descriptor in order. It stands in for process.stdout, which takes 5 ms to load. */
export interface Output {
  write(text: string): void;
  /** Resolves once all is written, and rejects if some could not be. A reader that has left is no failure. */
  drained(): Promise<void>;
  /** Resolves when a write finds that nobody reads any more, or fails in another way. */
  readerGone: Promise<void>;
}

export function openOutput(fd: number): Output {
  const { promise: readerGone, resolve: onReaderGone } = Promise.withResolvers<void>();
  let waiting: string[] = [];
  let flushed = Promise.resolve();
  let failure: unknown;

  async function flush(): Promise<void> {
    let bytes = Buffer.from(waiting.join(""));
    waiting = [];
    while (bytes.length > 0 && !failure) {
      const { error, written } = await writeSome(fd, bytes);
      if (errorCode(error) === "EAGAIN") await Bun.sleep(1);
      else if (error) failure = error;
      else bytes = bytes.subarray(written);
      if (failure) onReaderGone();
    }
  }

  return {
    readerGone,
    write(text: string): void {
      if (waiting.push(text) === 1) flushed = flushed.then(flush);
    },
    async drained(): Promise<void> {
      await flushed;
      if (failure && errorCode(failure) !== "EPIPE") throw failure;
    },
  };
}

function writeSome(fd: number, bytes: Uint8Array): Promise<{ error: Error | null; written: number }> {
  return new Promise((resolve) => write(fd, bytes, (error, written) => resolve({ error, written })));
}
