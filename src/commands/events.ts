import { namedSession, readSession } from "../runtime/read-session.ts";
import { stepTimings } from "../telemetry/timings.ts";
import { columns } from "./columns.ts";
import type { Command } from "./command.ts";

const HEADINGS = ["TURN", "STEP", "IN", "OUT", "FIRST TOKEN", "MODEL", "TOOLS", "WAITING", "CALLS"];

export const eventCommands: Command[] = [{
  name: "timings",
  summary: "show where each step's time went",
  async run({ site, current }): ReturnType<Command["run"]> {
    const data = await stepTimings(current ? await current.history() : readSession(site, await namedSession(site)));
    const ms = (value: number | undefined): string => value === undefined ? "-" : `${value} ms`;
    const rows = data.map((
      { turn, step, tokensIn, tokensOut, firstTokenMs, modelMs, toolsMs, waitingMs, tools },
    ) => [turn, step, tokensIn, tokensOut, ...[firstTokenMs, modelMs, toolsMs, waitingMs].map(ms), tools.join(", ")]);
    return { data, text: data.length > 0 ? columns([HEADINGS, ...rows]) : "No step has run yet." };
  },
}];
