import type { SessionClient, SessionInfo } from "../protocol/client.ts";
import { errorMessage } from "../protocol/errors.ts";
import { type StampedEvent, warningEvent } from "../protocol/event.ts";
import type { FlagOptions } from "../runtime/options.ts";
import type { RpcClient } from "./rpc-client.ts";

/** A session of a daemon, as front ends hold it. Closing it only leaves: the session goes on. */
export async function remoteClient(daemon: RpcClient, options: FlagOptions): Promise<SessionClient> {
  const info = await daemon.call<SessionInfo & { seq: number }>("sessions.open", { options });
  const session = info.id;
  const leaving = new AbortController();

  function subscribe(listener: (event: StampedEvent) => void): () => void {
    const ending = new AbortController();
    const signal = AbortSignal.any([ending.signal, leaving.signal]);
    function hear(event: StampedEvent): void {
      if (signal.aborted) return;
      if (event.type === "configured") {
        Object.assign(info, { model: event.model, window: event.window, mode: event.mode });
      }
      if (event.type === "turn_start" || event.type === "turn_end") info.busy = event.type === "turn_start";
      info.seq = event.seq ?? info.seq;
      listener(event);
    }
    const warn = (text: string): void => hear({ ...warningEvent(text), seq: info.seq + 1, at: Date.now() });
    daemon.stream("sessions.events", { session, after: info.seq }, hear, signal)
      .then(() => warn("The daemon has closed this session."), (error) => warn(errorMessage(error)));
    return () => ending.abort();
  }

  return {
    info,
    subscribe,
    history: () => daemon.call("sessions.history", { session }),
    send: (input) => daemon.call("sessions.send", { session, input }),
    slashCommands: () => daemon.call("sessions.commands", { session }),
    run: (words) => daemon.call("sessions.run", { session, words }),
    close: async () => leaving.abort(),
  };
}
