/**
 * Runs inside a sandbox and starts its commands, so that a command costs one fork and not a new sandbox. It has no more
 * rights than they have. When its stdin closes, as it does however sharpclaw ends, it ends them all.
 *
 * Its parent, the keeper, is a shell that only waits. On Linux the keeper inherits every orphan.
 */

import { rmSync } from "node:fs";
import { readText } from "../../platform/files.ts";
import { GRACE_MS, killAll, listProcesses, type ProcessEntry, readProc, sendSignal } from "../../platform/processes.ts";
import { within } from "../../platform/timers.ts";
import { errorMessage } from "../../protocol/errors.ts";
import { MARK, type Shell, Shells } from "./spawn-shell.ts";
import { type Order, readFrames, report, type RunOrder } from "./wire.ts";

const DRAIN_MS = 30;
const WATCH_MS = 250;
const CANNOT_RUN = 126;
const SET_DUMPABLE = 4;
/** On macOS that takes `ps`, a set-user-ID program, which Seatbelt does not let run. */
const SEES_PROCESSES = process.platform === "linux";

interface Command {
  shell: Shell;
  stopped?: Promise<void>;
}

export async function supervise([bash = "", folder = "", keeperId]: string[]): Promise<void> {
  // Commands must not be able to trace this process, and so report their own end while they go on.
  if (process.platform === "linux") (await import("../linux/syscalls.ts")).syscall("prctl", SET_DUMPABLE, 0);
  const keeper = Number(keeperId);
  const shells = new Shells(bash, folder);
  const commands = new Map<number, Command>();
  const owners = new Map<number, Command>();

  const isOrphan = ({ pid, parent }: ProcessEntry): boolean =>
    parent === keeper && pid !== process.pid && process.ppid === keeper;

  /** One small read, which spares most commands a look at every process. */
  const hasNoOrphans = (): boolean => readProc(`${keeper}/task/${keeper}/children`).trim() === String(process.pid);

  /** A daemon may have left its group and wiped its mark. It then goes to the first command that looks. */
  function owns(command: Command, entry: ProcessEntry): boolean {
    if (entry.group === command.shell.pid) return true;
    if (!isOrphan(entry)) return false;
    if (!owners.has(entry.pid)) {
      const environment = readProc(`${entry.pid}/environ`);
      const owner = commands.values().find(({ shell }) =>
        entry.group === shell.pid || environment.includes(`${MARK}=${shell.mark}`)
      );
      owners.set(entry.pid, owner ?? command);
    }
    return owners.get(entry.pid) === command;
  }

  function lingers(command: Command): boolean {
    if (sendSignal(-command.shell.pid, 0)) return true;
    if (!SEES_PROCESSES) return false;
    const stillHas = ([pid, owner]: [number, Command]): boolean => owner === command && sendSignal(pid, 0);
    if (hasNoOrphans()) return false;
    return owners.entries().some(stillHas) || listProcesses().some((entry) => owns(command, entry));
  }

  async function run(order: RunOrder): Promise<void> {
    const { id } = order;
    const command: Command = { shell: shells.take(order.env) };
    const { folderFile } = command.shell;
    command.shell.begin(order);
    commands.set(id, command);
    const drained = forward(id, command.shell);
    const code = await command.shell.exited;
    await command.stopped;
    await within(DRAIN_MS, drained);
    const cwd = readText(folderFile)?.slice(0, -1);
    if (cwd !== undefined) rmSync(folderFile, { force: true });

    let isLeft = lingers(command);
    // A program's helpers often end a moment after it.
    for (let tries = 0; isLeft && tries < 3; tries++) {
      await Bun.sleep(DRAIN_MS);
      isLeft = lingers(command);
    }
    if (!isLeft) await within(WATCH_MS, drained);
    report({ type: "exit", id, code, cwd, lingers: isLeft });
    for (; isLeft; isLeft = lingers(command)) await Bun.sleep(command.stopped ? DRAIN_MS : WATCH_MS);
    await within(DRAIN_MS, drained);
    commands.delete(id);
    for (const [pid, owner] of owners) if (owner === command) owners.delete(pid);
  }

  function obey(order: Order): void {
    const command = commands.get(order.id);
    if (order.type === "stop") {
      if (command) command.stopped ??= end([command], (entry) => owns(command, entry));
      return;
    }
    run(order).catch((error) => {
      report({ type: "output", id: order.id }, Buffer.from(`bash could not be started: ${errorMessage(error)}\n`));
      report({ type: "exit", id: order.id, code: CANNOT_RUN, lingers: false });
    }).then(() => report({ type: "gone", id: order.id })).then(() => prepare(order), ended.resolve);
  }

  function prepare({ env }: RunOrder): void {
    try {
      shells.prepare(env);
    } catch {
      // The next command reports why bash cannot start.
    }
  }

  async function forward(id: number, shell: Shell): Promise<void> {
    try {
      for await (const bytes of shell.output()) report({ type: "output", id }, bytes);
    } catch {
      ended.resolve();
    }
  }

  async function listen(): Promise<void> {
    report({ type: "ready" });
    for await (const { message } of readFrames<Order>(Bun.stdin.stream())) obey(message);
  }

  const ended = Promise.withResolvers<void>();
  // A command such as `pkill -f name` may catch this process by accident. Only the end of its stdin ends it.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
  listen().then(ended.resolve, ended.resolve);
  await ended.promise;

  if (commands.size === 0 && hasNoOrphans()) return;
  await end([...commands.values()], isOrphan);
}

/** Ends the commands' process groups and, where they can be seen, the strays. */
async function end(commands: Command[], isStray: (entry: ProcessEntry) => boolean): Promise<void> {
  const groups = commands.map(({ shell }) => shell.pid);
  if (SEES_PROCESSES) return killAll((entry) => groups.includes(entry.group) || isStray(entry));
  const signal = (name: NodeJS.Signals | 0): boolean => groups.filter((group) => sendSignal(-group, name)).length > 0;
  signal("SIGTERM");
  for (let waited = 0; waited < GRACE_MS && signal(0); waited += DRAIN_MS) await Bun.sleep(DRAIN_MS);
  signal("SIGKILL");
}
