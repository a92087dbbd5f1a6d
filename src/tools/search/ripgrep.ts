import { chmodSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { oneLine } from "../../platform/text.ts";
import type { FileScope } from "../files/file-scope.ts";

const TIME_LIMIT_SECONDS = 60;
const FAILED = 2;

/** The file of ripgrep's package. The compiler keeps the one branch of its target, and embeds that file. */
async function packagedProgram(): Promise<string> {
  if (process.platform === "linux" && process.arch === "x64") {
    return (await import("@vscode/ripgrep-linux-x64/bin/rg", { with: { type: "file" } })).default;
  } else if (process.platform === "linux" && process.arch === "arm64") {
    return (await import("@vscode/ripgrep-linux-arm64/bin/rg", { with: { type: "file" } })).default;
  } else if (process.platform === "darwin" && process.arch === "x64") {
    return (await import("@vscode/ripgrep-darwin-x64/bin/rg", { with: { type: "file" } })).default;
  } else if (process.platform === "darwin" && process.arch === "arm64") {
    return (await import("@vscode/ripgrep-darwin-arm64/bin/rg", { with: { type: "file" } })).default;
  }
  throw new Error(`There is no ripgrep for ${process.platform} on ${process.arch}. Search with Bash.`);
}

/**
 * An embedded program must be unpacked to be run. Bun would do that in the temporary folder and trust what it finds
 * there later, but a sandboxed command can write there if it is the workspace. The embedded name holds a hash.
 */
async function program(home: string): Promise<string> {
  const packaged = await packagedProgram();
  if (!packaged.startsWith("/$bunfs/")) return packaged;
  const unpacked = join(home, "cache", basename(packaged, "."));
  if (Bun.file(unpacked).size !== Bun.file(packaged).size) writeAtomically(unpacked, readFileSync(packaged));
  if (!Bun.which(unpacked)) chmodSync(unpacked, 0o700);
  return unpacked;
}

/** Runs ripgrep and gives its output in batches of records, each of which ended with `separator`. Leaving stops it. */
export async function* ripgrep(
  args: string[],
  separator: string,
  { cwd, env, home }: FileScope,
  signal: AbortSignal,
): AsyncGenerator<string[]> {
  const path = await program(home);
  const child = Bun.spawn([path, "--no-config", "--no-messages", ...args], {
    cwd,
    // It needs these to find the user's own ignore file.
    env: { HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIME_LIMIT_SECONDS * 1000,
    signal,
  });
  const complaint = new Response(child.stderr).text();
  try {
    const decoder = new TextDecoder();
    let rest = "";
    for await (const chunk of child.stdout) {
      const records = decoder.decode(chunk, { stream: true }).split(separator);
      records[0] = rest + records[0];
      rest = records.pop() ?? "";
      yield records;
    }
    const code = await child.exited;
    signal.throwIfAborted();
    if (child.signalCode === "SIGTERM") {
      throw new Error(`The search was stopped after ${TIME_LIMIT_SECONDS} s. Give a narrower path.`);
    }
    if (code > FAILED) throw new Error(`${path} failed with code ${code}. ${oneLine(await complaint, 600)}`);
    // A file that cannot be opened gives the same code, but no message.
    if (code === FAILED && await complaint) throw new Error(oneLine(await complaint, 600));
  } finally {
    child.kill();
  }
}
