import * as v from "valibot";
import { defineTool, type Prepared } from "../protocol/define-tool.ts";
import type { Tool } from "../protocol/tool.ts";
import { changeAction } from "./files/change-action.ts";
import type { FileScope } from "./files/file-scope.ts";
import { existingTarget } from "./files/target.ts";

export function editTool(scope: FileScope): Tool {
  return defineTool({
    name: "Edit",
    description: "Replace old_string in a file. Copy it exactly, without line numbers, with enough lines to be unique.",
    input: v.object({
      file_path: v.string(),
      old_string: v.string(),
      new_string: v.string(),
      replace_all: v.optional(v.boolean()),
    }),
    prepare(input): Prepared {
      const target = existingTarget(input.file_path, scope);
      const edit = { old: input.old_string, new: input.new_string, all: input.replace_all };
      return changeAction(target, input, scope, ({ planEdit }) => planEdit(target, edit, scope));
    },
  });
}
