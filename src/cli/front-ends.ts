import type { Command as Parser } from "commander";
import type { FlagOptions } from "../runtime/options.ts";
import type { Console } from "./console.ts";
import { type Flag, repeated, toOptions, wholeNumber } from "./flags.ts";
import { sessionOptions } from "./session-options.ts";

/** What a front end starts with: its own flags, and the session's. */
export interface Launch<Flags> extends Pick<Console, "stdout" | "stderr"> {
  flags: Flags;
  options: FlagOptions;
}

interface FrontEnd {
  name: string;
  summary: string;
  flags: Flag[];
  /** The function resolves to the exit code. */
  load(): Promise<(launch: Launch<never>) => Promise<number>>;
}

const SOCKET: Flag = ["--socket <path>", "the daemon's socket"];
const MAX_SESSIONS: Flag = ["--max-sessions <count>", "hold this many sessions open at most", wholeNumber(1)];
const PORT: Flag = ["--port <port>", "the port; 0 takes a free one", wholeNumber(0, 65535)];

/** The subcommands that keep running, each loaded only when it is named. */
const FRONT_ENDS: FrontEnd[] = [
  {
    name: "web",
    summary: "open the graphical interface in a browser",
    flags: [PORT, SOCKET, ["--no-open", "only print the page's address"]],
    load: async () => (await import("./web.ts")).runWeb,
  },
  {
    name: "daemon",
    summary: "hold sessions for other programs, on a private socket",
    flags: [SOCKET, MAX_SESSIONS, ["--stop", "stop the running daemon"]],
    load: async () => (await import("./hosting.ts")).runDaemon,
  },
  {
    name: "attach",
    summary: "open a daemon's session in this terminal",
    flags: [SOCKET],
    load: async () => (await import("./attach.ts")).runAttach,
  },
  {
    name: "serve",
    summary: "hold sessions for other programs, over HTTP",
    flags: [
      PORT,
      ["--host <address>", "listen here, not on 127.0.0.1"],
      ["--allow-host <name>", "a name that clients use for this server; may be repeated", repeated],
      ["--tenant <id=folder>", "a tenant and its workspace; may be repeated", repeated],
      MAX_SESSIONS,
    ],
    load: async () => (await import("./hosting.ts")).runServe,
  },
  {
    name: "acp",
    summary: "be an editor's agent, by the Agent Client Protocol",
    flags: [],
    load: async () => (await import("./acp.ts")).runAcp,
  },
  {
    name: "events",
    summary: "print a session's events",
    flags: [
      ["-f, --follow", "go on as more arrive"],
      ["--daemon", "those of all the daemon's sessions"],
      SOCKET,
      ["--json", "print each as a line of JSON"],
    ],
    load: async () => (await import("./events.ts")).runEvents,
  },
];

/** Returns their parsers. */
export function addFrontEnds(program: Parser, console: Console): Parser[] {
  return FRONT_ENDS.map(({ name, summary, flags, load }) => {
    const parser = program.command(name).description(summary);
    const own = toOptions({ "Options:": flags });
    for (const option of own) parser.addOption(option);
    return parser.action(async () => {
      const options = sessionOptions(parser, own.map((option) => option.attributeName()));
      const run = await load();
      console.exit(await run({ ...console, flags: parser.opts() as never, options }));
    });
  });
}
