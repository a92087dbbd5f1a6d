import type { Transport } from "./sdk.ts";

/** A server on a WebSocket. The SDK's own transport cannot send headers, so it could not log in. */
export class SocketTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onerror?: Transport["onerror"];
  onclose?: () => void;
  #socket?: WebSocket;

  constructor(private readonly url: URL, private readonly headers: Record<string, string>) {}

  start(): Promise<void> {
    const options: Bun.WebSocketOptions = { protocols: ["mcp"], headers: this.headers };
    // The DOM's types, which know no options, hide Bun's.
    const socket = this.#socket = new WebSocket(this.url, options as unknown as string[]);
    socket.onmessage = ({ data }): void => {
      Promise.try(() => this.onmessage?.(JSON.parse(String(data)))).catch(this.onerror);
    };
    return new Promise((resolve, reject) => {
      socket.onopen = (): void => resolve();
      socket.onclose = ({ reason, code }): void => {
        reject(new Error(`The WebSocket closed: ${reason || code}.`));
        this.onclose?.();
      };
    });
  }

  async send(message: unknown): Promise<void> {
    this.#socket?.send(JSON.stringify(message));
  }

  async close(): Promise<void> {
    this.#socket?.close();
    this.onclose?.();
  }
}
