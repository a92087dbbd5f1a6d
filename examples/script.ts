// One prompt, with a tool and an approval handler of the host's own: bun examples/script.ts "PROMPT"
import { createRuntime, defineTool, textOutput } from "sharpclaw";
import * as v from "valibot";

const owners: Record<string, string> = { parser: "the language team" };

const findOwner = defineTool({
  name: "FindOwner",
  description: "Says which team owns a component.",
  input: v.object({ component: v.string() }),
  prepare: ({ component }) => ({
    title: component,
    access: [],
    run: async () => textOutput(owners[component] ?? "nobody"),
  }),
});

await using runtime = createRuntime({
  hostTools: [findOwner],
  onQuestion: async () => ({ allow: false, reason: "This script stays inside its folder." }),
});
const session = await runtime.open();

for await (const event of session.stream(process.argv[2] ?? "Who owns the parser?")) {
  if (event.type === "tool_start") console.error(`${event.name} ${event.title}`);
  if (event.type === "turn_end") console.log(event.halt?.message ?? event.answer);
}
