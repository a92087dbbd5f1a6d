import { isLocalHost } from "./addresses.ts";

/** The `proxy` option of a fetch. Left alone, Bun sends even what is meant for this machine to HTTP_PROXY. */
export function proxySetting({ hostname }: URL): false | undefined {
  return isLocalHost(hostname) ? false : undefined;
}
