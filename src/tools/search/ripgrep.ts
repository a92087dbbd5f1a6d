import { chmodSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomically } from "../../platform/files.ts";
import { recordsOf } from "../../platform/lines.ts";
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

/** The runs of ripgrep that make up one search. */
export class Ripgrep {
  /** Says so once a run has met a file or folder that it could not read. */
  remark?: string;

  constructor(private readonly scope: FileScope, private readonly signal: AbortSignal) {}

  /** Gives the output in batches of records, each of which ended with `separator`. Leaving stops the run. */
  async *run(args: string[], separator: string): AsyncGenerator<string[]> {
    const { signal, scope: { cwd, env, home } } = this;
    const path = await program(home);
    const child = Bun.spawn([path, "--no-config", "--no-messages", ...args], {
      cwd,
      // It needs these to find the user's own ignore file.
      env: { HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: TIME_LIMIT_SECONDS * 1000,
      signal,
    });
    const stderr = new Response(child.stderr).text();
    try {
      yield* recordsOf(child.stdout, separator);
      const code = await child.exited;
      signal.throwIfAborted();
      if (child.signalCode === "SIGTERM") {
        throw new Error(`The search was stopped after ${TIME_LIMIT_SECONDS} s. Give a narrower path.`);
      }
      const complaint = oneLine((await stderr).replace(/~{4,}/g, ""), 600);
      if (code > FAILED) throw new Error(`${path} failed with code ${code}. ${complaint}`);
      if (code === FAILED && complaint) throw new Error(complaint);
      // A file that cannot be opened gives the same code, but no message.
      if (code === FAILED) this.remark = "Some files or folders could not be read.";
    } finally {
      child.kill();
    }
  }
}
