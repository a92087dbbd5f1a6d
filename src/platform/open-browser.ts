import type { Env } from "./env.ts";

/** Shows a web address in the user's browser. False if there is none to start, so the caller should show the address. */
export function openBrowser(url: string, env: Env): boolean {
  // The openers also start programs and open files, and the address may come from a server.
  if (!/^https?:\/\//i.test(url)) return false;
  const opener = Bun.which(env.BROWSER || (process.platform === "darwin" ? "open" : "xdg-open"), { PATH: env.PATH });
  if (!opener) return false;
  Bun.spawn([opener, url], { env, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
  return true;
}
