import * as v from "valibot";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import { changeAction } from "./files/change-action.ts";
import type { FileScope } from "./files/file-scope.ts";
import { exactTarget } from "./files/target.ts";

export function writeTool(scope: FileScope): Tool {
  return defineTool({
    name: "Write",
    description: "Create a file, or replace one that you have read.",
    input: v.object({ file_path: v.string(), content: v.string() }),
    prepare(input): Prepared {
      if (input.file_path.endsWith("/")) throw new Error("That names a folder. Writing a file makes its folders.");
      const target = exactTarget(input.file_path, scope);
      return changeAction(target, input, scope, ({ planWrite }) => planWrite(target, input.content, scope));
    },
  });
}
