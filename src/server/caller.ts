import { resolve } from "node:path";
import { isInside, realPath } from "../platform/paths.ts";
import type { Input } from "../protocol/input.ts";
import type { FlagOptions, SessionOptions } from "../runtime/options.ts";
import { Refusal } from "./refusal.ts";

export interface Tenant {
  id: string;
  /** The tenant's sessions work at or below this folder. */
  workspace: string;
}

/** The options that cannot widen a tenant's rights, name a file of the machine, or start a program. */
const TENANT_OPTIONS: ReadonlySet<string> = new Set<keyof FlagOptions>([
  "cwd",
  "effort",
  "systemPrompt",
  "appendSystemPrompt",
  "jsonSchema",
  "disallowedTools",
  "continue",
  "resume",
  "forkSession",
  "sessionId",
  "name",
  "agent",
  "interactive",
]);

/** What a caller's options amount to. The machine's owner, who is no tenant, may give any. */
export function optionsFor(tenant: Tenant | undefined, asked: FlagOptions): SessionOptions {
  if (!tenant) return asked;
  const refused = Object.keys(asked).filter((name) => !TENANT_OPTIONS.has(name));
  if (refused.length > 0) throw new Refusal(403, `A tenant cannot set ${refused.join(", ")}.`);
  const cwd = realPath(resolve(tenant.workspace, asked.cwd ?? "."));
  if (!isInside(cwd, tenant.workspace)) throw new Refusal(403, `${asked.cwd} is outside this tenant's workspace.`);
  return { ...asked, cwd, tenantId: tenant.id, confined: tenant.workspace };
}

/** The owner pays for the model, so chooses it; and only the owner can lift the sandbox. */
export function inputFor(tenant: Tenant | undefined, input: Input): Input {
  if (!tenant || input.type !== "configure" || (!input.model && input.mode !== "dangerFullAccess")) return input;
  throw new Refusal(403, "A tenant cannot choose the model, or the mode dangerFullAccess.");
}
