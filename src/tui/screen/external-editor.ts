import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readText } from "../../platform/files.ts";
import { claimInterrupts } from "../interrupts.ts";

/** Lets the user change a text in their own editor. The terminal must have been released. */
export async function editExternally(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const folder = mkdtempSync(join(tmpdir(), "sharpclaw-"));
  const file = join(folder, "prompt.md");
  const release = claimInterrupts(() => {});
  try {
    writeFileSync(file, text);
    // The variable may hold arguments, as in "code --wait", so the shell reads it. The path stays an argument.
    const child = Bun.spawn(["/bin/sh", "-c", `${editor} "$1"`, "sh", file], {
      stdio: ["inherit", "inherit", "inherit"],
    });
    const code = await child.exited;
    if (code !== 0) throw new Error(`${editor} ended with ${code}, so the draft is as it was.`);
    return readText(file)?.trimEnd() ?? text;
  } finally {
    release();
    rmSync(folder, { recursive: true, force: true });
  }
}
