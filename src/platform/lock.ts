import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../protocol/errors.ts";
import { shortId } from "../protocol/message.ts";
import { kindOf, makePrivateFolder } from "./files.ts";
import { once } from "./once.ts";

// Whoever wants the lock PATH makes an empty file PATH.SPACE-PID-BIRTH-NONCE, and holds the lock if it then sees no
// other live claim. A dead claim is removed by its own name, so clearing it can never take away a live one.

const HEARTBEAT_MS = 5000;
const SILENCE_MS = 30_000;

export class LockedError extends Error {
  constructor(path: string, readonly pid: number) {
    super(`${path} is held by process ${pid}.`);
  }
}

/** Takes a lock that ends with its process, however that ends. Resolves to the function that lets go of it. */
export async function acquireLock(path: string, waitMs: number = 10_000): Promise<() => void> {
  const deadline = performance.now() + waitMs;
  const claim = `${path}.${identity()}-${shortId()}`;
  makePrivateFolder(dirname(path));
  while (true) {
    writeFileSync(claim, "", { mode: 0o600 });
    const rival = lockHolder(path, claim);
    if (rival === undefined) break;
    rmSync(claim, { force: true });
    if (performance.now() >= deadline) throw new LockedError(path, rival);
    await Bun.sleep(2 + Math.random() * 20);
  }
  const heartbeat = setInterval(() => utimes(claim, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    rmSync(claim, { force: true });
  };
}

export async function withLock<Result>(
  path: string,
  work: () => Result | Promise<Result>,
  waitMs?: number,
): Promise<Result> {
  const release = await acquireLock(path, waitMs);
  try {
    return await work();
  } finally {
    release();
  }
}

/** The id of the process that holds a lock, if any does. */
export function lockHolder(path: string, ownClaim?: string): number | undefined {
  const folder = dirname(path);
  const prefix = `${basename(path)}.`;
  for (const name of kindOf(folder) === "folder" ? readdirSync(folder) : []) {
    const claim = join(folder, name);
    const parts = name.startsWith(prefix) && /^(\w+)-(\d+)-(\d+)-\w+$/.exec(name.slice(prefix.length));
    if (!parts || claim === ownClaim) continue;
    const pid = Number(parts[2]);
    if (parts[1] === processSpace() ? birthOf(pid) === parts[3] : isBeating(claim)) return pid;
    rmSync(claim, { force: true });
  }
}

const identity = once(() => `${processSpace()}-${process.pid}-${birthOf(process.pid)}`);

/** Process ids mean nothing to another machine or container that shares the folder, which goes by the heartbeat. */
const processSpace = once(() =>
  Bun.hash(hostname() + (hasProc() ? readlinkSync("/proc/self/ns/pid") : "")).toString(36)
);

const hasProc = once(() => kindOf("/proc/self/stat") !== undefined);

function isBeating(claim: string): boolean {
  return Date.now() - (statSync(claim, { throwIfNoEntry: false })?.mtimeMs ?? 0) < SILENCE_MS;
}

/** What tells a process from a later one with the same id, or nothing if it has ended. */
function birthOf(pid: number): string | undefined {
  try {
    if (!hasProc()) return process.kill(pid, 0) && "0";
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : fields[18];
  } catch (error) {
    return errorCode(error) === "EPERM" ? "0" : undefined;
  }
}
