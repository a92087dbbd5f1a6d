import { onTermination } from "../platform/signals.ts";
import { printable } from "../platform/text.ts";
import type { JsonObject } from "../protocol/message.ts";
import { namedSession, readSession } from "../runtime/read-session.ts";
import { locate } from "../runtime/site.ts";
import { outline } from "../telemetry/outline.ts";
import type { Launch } from "./front-ends.ts";
import { connectToDaemon } from "./hosting.ts";

interface EventFlags {
  follow?: boolean;
  daemon?: boolean;
  socket?: string;
  json?: boolean;
}

/** `sharpclaw events`: one session's log, or what a daemon's sessions did lately. */
export async function runEvents({ flags, options, stdout }: Launch<EventFlags>): Promise<number> {
  const ending = new AbortController();
  let exitCode = 0;
  onTermination((code) => {
    exitCode = code;
    ending.abort();
  });
  stdout.readerGone.then(() => ending.abort());
  const show = (event: JsonObject): void => stdout.write(`${flags.json ? JSON.stringify(event) : line(event)}\n`);

  if (flags.daemon || flags.socket) {
    const daemon = await connectToDaemon(flags.socket);
    if (flags.follow) await daemon.stream("events.follow", {}, show, ending.signal);
    else (await daemon.call<JsonObject[]>("events.recent")).forEach(show);
    return exitCode;
  }
  const site = locate(options);
  for await (const event of readSession(site, await namedSession(site), flags.follow ? ending.signal : undefined)) {
    if (ending.signal.aborted) break;
    show(flags.json ? { ...event } : outline(event));
  }
  return exitCode;
}

function line({ at, session, seq, type, ...figures }: JsonObject): string {
  const time = new Date(Number(at)).toTimeString().slice(0, 8);
  const details = Object.entries(figures).filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`);
  return printable([time, ...session ? [String(session).slice(0, 8)] : [], seq, type, ...details].join(" "));
}
