import { delimiter, isAbsolute } from "node:path";
import type { Env } from "./env.ts";
import { isInside, projectRoot, realPath } from "./paths.ts";

export interface GitOptions {
  cwd: string;
  /** Another folder that sandboxed commands can write, besides the project of `cwd`. */
  workspace?: string;
  /** The user's environment. Variables that would point git at another repository are left out. */
  env: Env;
  /** Variables that hold as given, such as GIT_DIR. */
  variables?: Record<string, string>;
  input?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** A repository's own settings can name programs, which must not run outside the sandbox. */
const NO_PROGRAMS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.ext.allow=never"];
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$/;
const NOT_INSTALLED = 127;

/**
 * Runs git outside the sandbox, with hooks and fsmonitor off and no prompts. A missing git gives the code 127.
 * Commands that read or write working files (status, diff, checkout) also need `withoutFilters`.
 */
export async function tryGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const PATH = pathOutside([projectRoot(options.cwd), options.workspace ?? options.cwd], options.env.PATH);
  const program = Bun.which("git", { PATH });
  if (!program) return { code: NOT_INSTALLED, stdout: Buffer.alloc(0), stderr: "git is not installed." };
  const inherited = Object.fromEntries(Object.entries(options.env).filter(([name]) => !REDIRECTS.test(name)));
  const child = Bun.spawn([program, ...NO_PROGRAMS.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: options.cwd,
    env: { ...inherited, PATH, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C", ...options.variables },
    stdin: options.input?.length ? Buffer.from(options.input) : "ignore",
    stderr: "pipe",
    signal: options.signal,
  });
  const [stdout, stderr, code] = await Promise.all([
    Bun.readableStreamToArrayBuffer(child.stdout),
    Bun.readableStreamToText(child.stderr),
    child.exited,
  ]);
  options.signal?.throwIfAborted();
  return { code, stdout: Buffer.from(stdout), stderr };
}

/** What git prints, without the last line end. A failure throws with git's own words. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await tryGit(args, options);
  if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim() || `exit code ${code}`}`);
  return stdout.toString().replace(/\n$/, "");
}

/** The paths that git prints with `-z`. A failure gives none. */
export async function gitPaths(args: readonly string[], options: GitOptions): Promise<string[]> {
  return (await tryGit(args, options)).stdout.toString().split("\0").filter(Boolean);
}

/** The same options, with every clean and smudge filter that the repository's own settings define turned off. */
export async function withoutFilters(options: GitOptions): Promise<GitOptions> {
  const { stdout } = await tryGit(
    ["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."],
    options,
  );
  const keys = [...stdout.toString().matchAll(/([^\0]*)\0([^\0]*)\0/g)]
    .flatMap(([, scope, key = ""]) => scope === "global" || scope === "system" ? [] : [key]);
  const settings = keys.flatMap((key, index) => [[`GIT_CONFIG_KEY_${index}`, key], [`GIT_CONFIG_VALUE_${index}`, ""]]);
  const variables = { ...options.variables, ...Object.fromEntries(settings), GIT_CONFIG_COUNT: String(keys.length) };
  return { ...options, variables };
}

/** With .venv/bin or node_modules/.bin on the PATH, a sandboxed command could put a `git` of its own there. */
function pathOutside(workspaces: readonly string[], path: string = ""): string {
  const isWritable = (entry: string): boolean =>
    workspaces.some((folder) => folder !== "/" && (isInside(entry, folder) || isInside(realPath(entry), folder)));
  return path.split(delimiter).filter((entry) => isAbsolute(entry) && !isWritable(entry)).join(delimiter) || "/usr/bin";
}
