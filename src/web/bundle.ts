/** The compiler runs this when the program is built, and only its result is in the binary. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { STYLE } from "../render/style.ts";

const SHEETS = ["base", "shell", "chat", "views"];

/** The page's files, by their path on the server. */
export function bundlePage(): Record<string, string> {
  const read = (name: string): string => readFileSync(join(import.meta.dir, name), "utf8");
  // Bun.build cannot be called from inside a build.
  const script = Bun.spawnSync(
    [process.execPath, "build", "--production", "--target=browser", "src/web/page/main.tsx"],
    {
      cwd: join(import.meta.dir, "../.."),
    },
  );
  if (!script.success) throw new Error(`The web page does not build:\n${script.stderr}`);
  return {
    "/": read("index.html"),
    "/icon.svg": read("icon.svg"),
    "/manifest.json": read("manifest.json"),
    "/page.css": STYLE + SHEETS.map((name) => read(`styles/${name}.css`)).join(""),
    "/page.js": script.stdout.toString(),
  };
}
