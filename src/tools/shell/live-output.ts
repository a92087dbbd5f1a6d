import { tail } from "../../platform/text.ts";

const EVERY_MS = 80;
const KEPT_BYTES = 16 * 1024;
const SHOWN_LENGTH = 8192;

export interface LiveOutput {
  add(bytes: Uint8Array): void;
  end(): void;
}

/** Passes on the latest output a few times a second. It waits for a line's end, so that a secret is masked whole. */
export function liveOutput(show: (text: string) => void, mask: (text: string) => string): LiveOutput {
  let waiting: Uint8Array = new Uint8Array();
  let timer: Timer | undefined;
  let hasEnded = false;

  function flush(): void {
    timer = undefined;
    const end = Math.max(waiting.lastIndexOf(0x0a), waiting.lastIndexOf(0x0d)) + 1;
    if (end > 0) show(tail(mask(new TextDecoder().decode(waiting.subarray(0, end))), SHOWN_LENGTH));
    waiting = waiting.subarray(end);
  }

  return {
    add(bytes: Uint8Array): void {
      if (hasEnded) return;
      waiting = (bytes.length >= KEPT_BYTES ? bytes : Buffer.concat([waiting, bytes])).subarray(-KEPT_BYTES);
      timer ??= setTimeout(flush, EVERY_MS);
    },
    end(): void {
      hasEnded = true;
      clearTimeout(timer);
      flush();
    },
  };
}
