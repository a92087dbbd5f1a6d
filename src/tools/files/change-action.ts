import type { Display, JsonObject } from "../../protocol/message.ts";
import type { Action, ToolOutput } from "../../protocol/tool.ts";
import type { Change } from "./change.ts";
import type { FileScope } from "./file-scope.ts";
import type { Target } from "./target.ts";

type Planners = typeof import("./plan-change.ts");

/** The action of a tool that changes one file. The change is planned anew to run it: approval can take a long time. */
export function changeAction(
  target: Target,
  input: JsonObject,
  scope: FileScope,
  plan: (planners: Planners) => Change,
): Action {
  const load = (): Promise<[Planners, typeof import("./change.ts")]> =>
    Promise.all([import("./plan-change.ts"), import("./change.ts")]);
  return {
    input: { ...input, file_path: target.path },
    title: target.name,
    access: target.access("write"),
    async preview(): Promise<Display | undefined> {
      const [planners, { displayOf }] = await load();
      try {
        return displayOf(plan(planners));
      } catch {
        // The call will fail in the same way when it runs, and the model is told why then.
        return undefined;
      }
    },
    async run(): Promise<ToolOutput> {
      const [planners, { applyChange }] = await load();
      // Nothing is awaited between reading and saving, so no other call in this process can come between them.
      return applyChange(plan(planners), scope);
    },
  };
}
