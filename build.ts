// bun build.ts                                     compiles dist/sharpclaw for this machine
// bun build.ts --release [--url URL] [TARGET...]   fills dist/release/ with what is to be served at URL
import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "./packaging/compile.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { release: { type: "boolean" }, url: { type: "string" } },
});
const dist = join(import.meta.dir, "dist");

if (values.release) {
  const { buildRelease } = await import("./packaging/release.ts");
  await buildRelease(join(dist, "release"), positionals, values.url);
} else if (positionals.length > 0) {
  throw new Error(`To build for ${positionals.join(" and ")}, add --release.`);
} else {
  await compile(join(dist, "sharpclaw"), { releaseUrl: values.url });
}
