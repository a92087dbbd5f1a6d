import * as v from "valibot";
import { expandPath } from "../platform/paths.ts";
import { oneLine } from "../platform/text.ts";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import type { FileScope } from "./files/file-scope.ts";
import { existingTarget } from "./files/target.ts";

export function globTool(scope: FileScope): Tool {
  return defineTool({
    name: "Glob",
    description: "Find files by a pattern, such as src/**/*.ts.",
    input: v.object({ pattern: v.string(), path: v.optional(v.string()) }),
    prepare({ pattern, path = "." }): Prepared {
      const folder = existingTarget(path, scope);
      const { fixed, rest } = splitPattern(pattern);
      const target = fixed ? existingTarget(expandPath(fixed, folder.path, scope.userHome), scope) : folder;
      return {
        title: oneLine(pattern) + (folder.name === "." ? "" : ` in ${folder.name}`),
        access: target.access("read"),
        run: async ({ signal }) => (await import("./search/find-files.ts")).findFiles(rest, target, scope, signal),
      };
    },
  });
}

/** The part of a pattern that is a plain path, which is where the search really starts, and the rest. */
function splitPattern(pattern: string): { fixed?: string; rest: string } {
  if (!pattern.includes("/")) return { rest: pattern };
  const wildcard = pattern.search(/[*?[{\\]/);
  if (wildcard < 0) return { fixed: pattern, rest: "*" };
  const end = pattern.lastIndexOf("/", wildcard) + 1;
  return { fixed: pattern.slice(0, end), rest: `./${pattern.slice(end).replace(/\/$/, "/**")}` };
}
