import { readdirSync, readFileSync } from "node:fs";
import type { Env } from "./env.ts";
import { within } from "./timers.ts";

export const GRACE_MS = 1000;
const DRAIN_MS = 200;
const DEFAULT_MAX_BYTES = 16 * 1024 * 1024;

export interface ProcessOptions {
  cwd: string;
  env: Env;
  input?: string | Uint8Array;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** What each of stdout and stderr holds beyond this is dropped. */
  maxBytes?: number;
}

export interface ProcessResult {
  /** 128 and the signal's number, if a signal ended it. */
  code: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

/**
 * Runs a program to its end, outside the sandbox and with no terminal. A time-out or the signal ends it with all that
 * it started. It throws only if the program cannot be started.
 */
export async function runProcess(argv: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, input, timeoutMs, signal, maxBytes = DEFAULT_MAX_BYTES } = options;
  const stdin = input === undefined ? "ignore" : Buffer.from(input);
  const child = Bun.spawn(argv, { cwd, env, stdin, stdout: "pipe", stderr: "pipe", detached: true });
  const stdout = collect(child.stdout, maxBytes);
  const stderr = collect(child.stderr, maxBytes);

  let timedOut = false;
  let killed: Promise<void> | undefined;
  const kill = (): void => void (killed ??= killTree(child.pid));
  const timer = timeoutMs === undefined ? undefined : setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  if (signal?.aborted) kill();
  signal?.addEventListener("abort", kill);
  const code = await child.exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);

  await killed;
  // Something that the program left running may hold the pipes open for ever.
  await within(DRAIN_MS, Promise.all([stdout.ended, stderr.ended]));
  return { code, stdout: stdout.finish(), stderr: stderr.finish(), timedOut };
}

function collect(stream: ReadableStream<Uint8Array>, maxBytes: number): { ended: Promise<void>; finish(): string } {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  async function read(): Promise<void> {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (size < maxBytes) chunks.push(next.value.subarray(0, maxBytes - size));
      size += next.value.length;
    }
  }
  return {
    ended: read(),
    finish(): string {
      void reader.cancel();
      return new TextDecoder().decode(Buffer.concat(chunks));
    },
  };
}

/** Ends a process, its descendants, and its group if it leads one, as it does when spawned `detached`. */
export function killTree(pid: number, graceMs: number = GRACE_MS): Promise<void> {
  return killAll((entry) => entry.pid === pid || entry.group === pid, graceMs);
}

/** Ends the chosen processes and their descendants, with TERM and then KILL. Resolves once they are gone. */
export async function killAll(isChosen: (entry: ProcessEntry) => boolean, graceMs: number = GRACE_MS): Promise<void> {
  const start = performance.now();
  let told = new Set<number>();
  // A process that is stuck in the kernel outlasts even KILL, so the wait has an end.
  for (let pause = 1; performance.now() - start < graceMs + GRACE_MS; pause = Math.min(pause * 2, 50)) {
    const left = familyOf(listProcesses(), (entry) => told.has(entry.pid) || isChosen(entry));
    if (left.size === 0) return;
    const isLate = performance.now() - start >= graceMs;
    for (const pid of left) if (isLate || !told.has(pid)) sendSignal(pid, isLate ? "SIGKILL" : "SIGTERM");
    told = left;
    await Bun.sleep(pause);
  }
}

/** The ids of the chosen processes and of all their descendants. */
function familyOf(entries: ProcessEntry[], isChosen: (entry: ProcessEntry) => boolean): Set<number> {
  const children = Map.groupBy(entries, ({ parent }) => parent);
  const family = new Set(entries.filter(isChosen).map(({ pid }) => pid));
  for (const member of family) for (const { pid } of children.get(member) ?? []) family.add(pid);
  return family;
}

/** The living processes that this one can see. */
export function listProcesses(): ProcessEntry[] {
  return (process.platform === "linux" ? linesFromProc() : linesFromPs()).flatMap((line) => {
    const [pid, state, parent, group] = line.trim().split(/\s+/, 4);
    if (!state || /^[ZX]/.test(state)) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
  });
}

function linesFromProc(): string[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => readProc(`${pid}/stat`).replace(/\(.*\)/s, ""));
}

function linesFromPs(): string[] {
  return Bun.spawnSync(["/bin/ps", "-axo", "pid=,state=,ppid=,pgid="]).stdout.toString().split("\n");
}

/** A file under /proc. It is empty if its process has ended, or is closed to this one. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** Whether the signal was delivered. A negative id names a group, and the signal 0 only asks whether it is there. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
