import { join, resolve } from "node:path";
import { configuredMode } from "../permissions/policy.ts";
import { isInside, realPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
import type { Site } from "../runtime/site.ts";
import type { Tenant } from "./caller.ts";
import { type HttpOptions, type HttpServer, listenHttp } from "./http.ts";
import { Hub } from "./hub.ts";
import { tokenIn } from "./tokens.ts";

export interface ServeOptions extends HttpOptions {
  /** Each as `ID=FOLDER`. */
  tenant?: string[];
  maxSessions?: number;
}

/** Serves a runtime over HTTP to its owner and to tenants, each with a token in a file of its own. */
export function serve(runtime: Runtime, options: ServeOptions): HttpServer & { tokenFiles: string[] } {
  const server = runtime.locate();
  const folder = join(server.home, "daemon", "tokens");
  const hubs = new Map<string, Hub>();
  const tokenFiles = [undefined, ...toTenants(options.tenant ?? [], server)].map((tenant) => {
    const hub = new Hub(runtime, options.maxSessions, tenant);
    // Refuses a bad id or folder now, before it names a file.
    hub.locate({});
    const file = join(folder, tenant ? `tenant-${tenant.id}` : "owner");
    const token = tokenIn(file);
    if (hubs.has(token)) throw new UsageError(`The token in ${file} is in use twice. Each tenant needs its own.`);
    hubs.set(token, hub);
    return file;
  });
  return { ...listenHttp(hubs, options), tokenFiles };
}

function toTenants(texts: string[], server: Site): Tenant[] {
  const mode = server.options.permissionMode ?? configuredMode(server);
  const fixedMode = mode === "readOnly" || mode === "dontAsk" ? mode : undefined;
  const named = texts.map(parseTenant);
  return named.map(({ id, workspace }) => {
    const others = named.filter((other) => other.id !== id).map((other) => other.workspace);
    const shared = others.find((other) => isInside(other, workspace));
    if (shared) throw new UsageError(`${shared} is in the workspace of ${id}. Give each tenant a folder of its own.`);
    const barred = [server.userHome, ...others].filter((folder) => folder !== "/");
    return { id, workspace, barred, server, fixedMode };
  });
}

function parseTenant(text: string): Pick<Tenant, "id" | "workspace"> {
  const [, id, folder] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!id || !folder) throw new UsageError(`Give a tenant as ID=FOLDER, not "${text}".`);
  return { id, workspace: realPath(resolve(folder)) };
}
