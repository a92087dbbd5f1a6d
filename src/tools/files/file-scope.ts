import type { Env } from "../../platform/env.ts";

/** What the file and search tools use of their session. */
export interface FileScope {
  cwd: string;
  userHome: string;
  /** The program's own folder, which commands in the sandbox cannot change. */
  home: string;
  env: Env;
  /** What the model last saw of the file at this real path. */
  seen(path: string): string | undefined;
  /** Whether that came from a Read in the same reply as the running call, which was written without it. */
  isJustRead(path: string): boolean;
  /** Whether a file that the model did not ask to read may be shown to it. */
  mayShow(path: string): boolean;
  /** Text with the known secrets masked, as the model would get it. */
  mask(text: string): string;
  /** How many tokens one result may hold. */
  room(): number;
}
