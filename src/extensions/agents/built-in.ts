import type { AgentDefinition } from "./definitions.ts";
import explore from "./explore.md" with { type: "text" };
import generalPurpose from "./general-purpose.md" with { type: "text" };
import plan from "./plan.md" with { type: "text" };
import verification from "./verification.md" with { type: "text" };

const ORIGIN = { scope: "built-in", file: "built-in" } as const;
const READER = { ...ORIGIN, tools: ["Read", "Grep", "Glob", "Bash"], permissionMode: "readOnly" };

/** Every request carries these descriptions, so they are short. */
export const BUILT_IN_AGENTS: readonly AgentDefinition[] = [
  { ...ORIGIN, name: "general-purpose", description: "any task", prompt: generalPurpose },
  { ...READER, name: "explore", description: "finds and explains code, read-only", prompt: explore },
  { ...READER, name: "plan", description: "designs a change, read-only", prompt: plan },
  {
    ...ORIGIN,
    name: "verification",
    description: "tests whether finished work holds",
    prompt: verification,
    tools: READER.tools,
  },
];
