import { join, resolve } from "node:path";
import { realPath } from "../platform/paths.ts";
import { UsageError } from "../protocol/errors.ts";
import type { Runtime } from "../runtime/create-runtime.ts";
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
  const folder = join(runtime.locate().home, "daemon", "tokens");
  const hubs = new Map<string, Hub>();
  const tokenFiles = [undefined, ...options.tenant?.map(toTenant) ?? []].map((tenant) => {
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

function toTenant(text: string): Tenant {
  const [, id, folder] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!id || !folder) throw new UsageError(`Give a tenant as ID=FOLDER, not "${text}".`);
  return { id, workspace: realPath(resolve(folder)) };
}
