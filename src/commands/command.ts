import type { CommandOutput } from "../protocol/client.ts";
import type { Ask } from "../protocol/question.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
import type { Session } from "../runtime/session.ts";
import type { Site } from "../runtime/site.ts";

export interface CommandContext {
  runtime: Runtime;
  site: Site;
  /** The session that the command was given in. Absent on the command line. */
  current?: Session;
  /** `current`, or else the one that `--resume` names, or else the folder's latest. The caller closes it. */
  session(): Promise<Session>;
  /** Resolves to nothing when there is nobody to ask. */
  ask: Ask;
  /** Says how long work is going. A front end shows the latest, with a bar if there is a fraction. */
  progress(text: string, fraction?: number): void;
  /** Tells the user at once, and whole, what they need while the work goes on. Absent where nobody would see it. */
  notify?(text: string): void;
  /** Puts out a long result piece by piece, in place of `text`. Absent where a result is wanted whole. */
  print?(text: string): Promise<void>;
  signal: AbortSignal;
}

/** By the flag's name in camel case. A flag declared with `<value...>` may be repeated, and gives a list. */
export type Flags = Record<string, string | string[] | boolean | undefined>;

/** One operation. It serves as a subcommand, a slash command and a remote call, and prints nothing. */
export interface Command {
  /** One word, or a group and a word: `sessions list`. */
  name: string;
  summary: string;
  /** Its arguments: `<id> [words...]`. */
  usage?: string;
  /** `{ "--limit <count>": "show at most this many" }`. Every command also takes `--json`. */
  flags?: Record<string, string>;
  /** Runs when only its group is named. */
  isDefault?: boolean;
  /** Means nothing outside a running session, so it is no subcommand. */
  needsSession?: boolean;
  /** Changes, or shows, what belongs to the machine's user and not to a tenant, so tenants cannot call it. */
  ownerOnly?: boolean;
  run(context: CommandContext, args: string[], flags: Flags): Promise<CommandOutput>;
}
