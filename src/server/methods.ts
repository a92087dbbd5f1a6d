/** All that a daemon or server can be asked. The socket, HTTP and the OpenAPI description all read this table. */
import * as v from "valibot";
import { commandsFor } from "../commands/local-client.ts";
import { runWords } from "../commands/parse.ts";
import { VERSION } from "../platform/version.ts";
import { parseInput } from "../protocol/parse-input.ts";
import { namedSession } from "../runtime/read-session.ts";
import type { Session } from "../runtime/session.ts";
import { libraryOf } from "../runtime/storage.ts";
import { inputFor } from "./caller.ts";
import type { Held, Hub } from "./hub.ts";
import { contentSchema, inputSchema, optionsSchema, sequenceSchema } from "./schemas.ts";

/** Goes up when a method or an event changes in a way that breaks clients. */
export const PROTOCOL_VERSION = 1;

export interface Method {
  summary: string;
  /** Its verb and path in HTTP. `:session` stands for the parameter of that name. */
  route?: `${"GET" | "POST" | "DELETE"} /v1/${string}`;
  params: v.ObjectEntries;
  /** It gives an async iterable of events, which ends when the signal aborts. */
  streams?: boolean;
  run(hub: Hub, params: unknown, signal: AbortSignal): unknown;
}

export function method<Entries extends v.ObjectEntries>(
  about: Pick<Method, "summary" | "route" | "streams">,
  params: Entries,
  run: (hub: Hub, params: v.InferOutput<v.ObjectSchema<Entries, undefined>>, signal: AbortSignal) => unknown,
): Method {
  const schema = v.strictObject(params);
  return { ...about, params, run: (hub, given, signal) => run(hub, parseInput(schema, given ?? {}), signal) };
}

const session = v.string();
const options = v.optional(optionsSchema, {});
const words = v.array(v.string());

export const METHODS: Record<string, Method> = {
  ping: method(
    { summary: "The versions of the protocol and of the program", route: "GET /v1/ping" },
    {},
    () => ({ protocol: PROTOCOL_VERSION, version: VERSION }),
  ),
  "sessions.open": method(
    { summary: "Open a session: new, or resumed. One that is open already is joined", route: "POST /v1/sessions" },
    { options },
    async (hub, params) => describe((await hub.open(params.options)).session),
  ),
  "sessions.list": method(
    { summary: "The open sessions", route: "GET /v1/sessions" },
    {},
    (hub) => hub.sessions.map(describe),
  ),
  "sessions.get": method(
    { summary: "An open session's model, mode and status", route: "GET /v1/sessions/:session" },
    { session },
    (hub, params) => describe(hub.find(params.session).session),
  ),
  "sessions.send": method(
    { summary: "Prompt, steer, answer, configure or cancel", route: "POST /v1/sessions/:session/inputs" },
    { session, input: inputSchema },
    (hub, params) => hub.find(params.session).client.send(inputFor(hub.tenant, params.input)),
  ),
  "sessions.prompt": method(
    { summary: "Run a turn and wait for its outcome", route: "POST /v1/sessions/:session/turns" },
    { session, content: contentSchema },
    (hub, params) => hub.find(params.session).session.prompt(params.content),
  ),
  "sessions.history": method(
    { summary: "The logged events after a sequence number", route: "GET /v1/sessions/:session/history" },
    { session, after: sequenceSchema },
    (hub, params) => hub.find(params.session).session.history(params.after),
  ),
  "sessions.events": method(
    {
      summary: "The logged events after a sequence number, then all events as they happen",
      route: "GET /v1/sessions/:session/events",
      streams: true,
    },
    { session, after: sequenceSchema },
    (hub, params, signal) => {
      const held = hub.find(params.session);
      return using(held, signal).session.events(params.after, signal);
    },
  ),
  "sessions.commands": method(
    { summary: "The session's slash commands", route: "GET /v1/sessions/:session/commands" },
    { session },
    (hub, params) => hub.find(params.session).client.slashCommands(),
  ),
  "sessions.run": method(
    { summary: "Run a command in the session", route: "POST /v1/sessions/:session/commands" },
    { session, words },
    (hub, params, signal) => using(hub.find(params.session), signal).client.run(params.words),
  ),
  "sessions.close": method(
    { summary: "Cancel the session's work and close it. Its log stays", route: "DELETE /v1/sessions/:session" },
    { session },
    (hub, params) => hub.find(params.session).client.close(),
  ),
  "logs.read": method(
    {
      summary: "The log of a stored session, which stays closed or may run elsewhere",
      route: "POST /v1/logs/:session",
    },
    { session, after: sequenceSchema, options },
    async (hub, params) => {
      const site = hub.locate({ ...params.options, resume: params.session });
      return Array.fromAsync(libraryOf(site).read(await namedSession(site), params.after));
    },
  ),
  "commands.run": method(
    { summary: "Run a command, as on the command line", route: "POST /v1/commands" },
    { words, options },
    async (hub, params, signal) => {
      const commands = (await commandsFor(hub.tenant?.id)).filter(({ needsSession }) => !needsSession);
      const latest = { ...params.options, continue: params.options.resume === undefined };
      return runWords(commands, params.words, {
        runtime: hub.runtime,
        site: hub.locate(params.options),
        session: async () => using(await hub.open(latest), signal).session,
        ask: async () => undefined,
        progress: () => {},
        signal,
      });
    },
  ),
  "events.recent": method(
    { summary: "The latest events of all sessions, in outline", route: "GET /v1/events/recent" },
    {},
    (hub) => hub.recent.all(),
  ),
  "events.follow": method(
    { summary: "The same, then more as they happen", route: "GET /v1/events", streams: true },
    {},
    (hub, _params, signal) => hub.recent.follow(signal),
  ),
};

function describe({ info, state }: Session): object {
  return { ...info, name: state.name, status: state.status, seq: state.seq };
}

/** Keeps a session from being closed to make room. A request's signal aborts when it ends, however it does. */
function using(held: Held, until: AbortSignal): Held {
  if (until.aborted) return held;
  held.users++;
  until.addEventListener("abort", () => held.users--);
  return held;
}
