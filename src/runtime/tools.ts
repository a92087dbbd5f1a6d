import type { Tool } from "../protocol/tool.ts";
import { editTool } from "../tools/edit.ts";
import type { FileScope } from "../tools/files/file-scope.ts";
import { globTool } from "../tools/glob.ts";
import { grepTool } from "../tools/grep.ts";
import { readTool } from "../tools/read.ts";
import { writeTool } from "../tools/write.ts";
import type { Guard } from "./guard.ts";
import type { Models } from "./models.ts";
import type { Scope } from "./scope.ts";

const MAX_RESULT_CHARACTERS = 48_000;

/** The built-in tools other than Bash, Skill and Agent. */
export function wireTools(scope: Scope, { guard, models }: { guard: Guard; models: Models }): Tool[] {
  const files: FileScope = {
    cwd: scope.cwd,
    userHome: scope.userHome,
    home: scope.home,
    env: scope.env,
    seen: (path) => scope.state.seen[path],
    mayShow: (path) => guard.mayShow(path),
    mask: (text) => guard.mask(text),
    // About an eighth of the window, at four characters to a token.
    room: () => Math.min(Math.floor(models.current().window / 2), MAX_RESULT_CHARACTERS),
  };
  return [readTool, writeTool, editTool, grepTool, globTool].map((make) => make(files));
}
