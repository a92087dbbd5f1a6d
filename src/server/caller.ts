import { join } from "node:path";
import { settingsSources } from "../config/sources.ts";
import { kindOf } from "../platform/files.ts";
import { isInside, realPath } from "../platform/paths.ts";
import type { Input } from "../protocol/input.ts";
import type { PermissionMode } from "../protocol/permission.ts";
import type { FlagOptions, SessionOptions } from "../runtime/options.ts";
import type { Site } from "../runtime/site.ts";
import { Refusal } from "./refusal.ts";

export interface Tenant {
  id: string;
  /** The tenant's sessions work in this folder. */
  workspace: string;
  /** The owner's home folder and the other tenants' workspaces. */
  barred: string[];
  /** The owner's own site, whose options are the server's flags. */
  server: Site;
  /** The server's mode, if it is one that no answer to a question can widen. */
  fixedMode?: PermissionMode;
}

/** The options that cannot widen a tenant's rights, name a file of the machine, or start a program. */
const TENANT_OPTIONS: ReadonlySet<string> = new Set<keyof FlagOptions>([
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
  const { id, workspace, barred, fixedMode, server: { options: flags } } = tenant;
  const { disallowedTools = [], ...others } = asked;
  const refused = Object.keys(others).filter((name) => !TENANT_OPTIONS.has(name) || name in flags);
  if (refused.length > 0) throw new Refusal(403, `A tenant cannot set ${refused.join(", ")}.`);
  refuseWaysOut(tenant);
  return {
    ...others,
    ...{ cwd: workspace, tenantId: id, confined: workspace, barred },
    disallowedTools: [...flags.disallowedTools ?? [], ...disallowedTools],
    permissionMode: fixedMode,
    // Either would start programs outside the sandbox: those that the tenant's files name, or the owner's own servers.
    trust: false,
    strictMcpConfig: true,
  };
}

/** The owner pays for the model, so chooses it; and only the owner can lift the sandbox or a fixed mode. */
export function inputFor(tenant: Tenant | undefined, input: Input): Input {
  if (!tenant || input.type !== "configure") return input;
  const { model, effort, mode } = input;
  if (model) throw new Refusal(403, "A tenant cannot choose the model.");
  if (effort && tenant.server.options.effort) throw new Refusal(403, "A tenant cannot set effort.");
  if (mode === "dangerFullAccess" || (mode && mode !== (tenant.fixedMode ?? mode))) {
    throw new Refusal(403, `A tenant cannot choose the mode ${mode}.`);
  }
  return input;
}

/** Settings and repositories are read outside the sandbox, so they must be the tenant's own. */
function refuseWaysOut({ workspace: root, server }: Tenant): void {
  const repository = join(root, ".git");
  const settings = settingsSources({ ...server, root, cwd: root }, { settingSources: ["project", "local"] })
    .flatMap(({ scope, file }) => scope === "managed" ? [] : [file]);
  const wayOut = [repository, ...settings].find((path) => !isInside(realPath(path), root));
  if (wayOut) throw new Refusal(403, `${wayOut} leads out of this tenant's workspace.`);
  if (kindOf(repository) === "file" || kindOf(join(repository, "commondir"))) {
    throw new Refusal(403, `${root} is a worktree or a submodule. A tenant needs a whole repository, or none.`);
  }
}
