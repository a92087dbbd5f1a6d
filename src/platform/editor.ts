import type { Env } from "./env.ts";

/** Opens a file in the user's editor, on this terminal, and waits for it. Throws if the editor fails. */
export async function editFile(path: string, env: Env): Promise<void> {
  const editor = env.VISUAL || env.EDITOR || "vi";
  // The variable may hold arguments, as in "code --wait", so the shell reads it. The path stays an argument.
  const command = ["/bin/sh", "-c", `${editor} "$1"`, "sh", path];
  const code = await Bun.spawn(command, { env, stdio: ["inherit", "inherit", "inherit"] }).exited;
  if (code !== 0) throw new Error(`${editor} ended with ${code}.`);
}
