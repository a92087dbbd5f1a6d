import * as v from "valibot";
import { oneLine } from "../platform/text.ts";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import { optionalCount } from "./fields.ts";
import type { FileScope } from "./files/file-scope.ts";
import { existingTarget } from "./files/target.ts";

export function grepTool(scope: FileScope): Tool {
  const text = v.optional(v.string());
  const flag = v.optional(v.boolean());
  const count = optionalCount();
  return defineTool({
    name: "Grep",
    description: "Search files for a regex, with ripgrep. Lists files unless output_mode is content.",
    input: v.object({
      pattern: v.string(),
      path: text,
      glob: text,
      type: text,
      output_mode: v.optional(v.picklist(["content", "files_with_matches", "count"])),
      "-i": flag,
      "-n": flag,
      "-o": flag,
      "-A": count,
      "-B": count,
      "-C": count,
      multiline: flag,
      head_limit: count,
      offset: count,
    }),
    prepare(input): Prepared {
      const target = existingTarget(input.path ?? ".", scope);
      return {
        title: oneLine(input.pattern) + (target.name === "." ? "" : ` in ${target.name}`),
        access: target.access("read"),
        run: async ({ signal }) =>
          (await import("./search/search-contents.ts")).searchContents(input, target, scope, signal),
      };
    },
  });
}
