import { extname } from "node:path";
import { once } from "../platform/once.ts";
import { bundlePage } from "./bundle.ts";

const files = once(bundlePage);

const TYPES: Record<string, string> = {
  "": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/manifest+json",
  ".svg": "image/svg+xml",
};

const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; manifest-src 'self'; " +
  "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** The page's own files. They hold no data: all of that comes from the API, with the token. */
export function servePage(request: Request): Response | undefined {
  const { pathname } = new URL(request.url);
  const file = files()[pathname];
  if (file === undefined || request.method !== "GET") return undefined;
  return new Response(file, {
    headers: {
      "content-type": `${TYPES[extname(pathname)]}; charset=utf-8`,
      "content-security-policy": POLICY,
      "cross-origin-opener-policy": "same-origin",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "cache-control": "no-cache",
    },
  });
}
