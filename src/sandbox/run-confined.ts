import type { CommandExit, CommandRequest, Destination, RunningCommand } from "../protocol/shell.ts";
import type { Enclosure } from "./enclosure.ts";
import { hintFor } from "./hints.ts";
import type { Gate } from "./network/gate.ts";
import type { Hold } from "./repair/repairs.ts";

const HINT_BYTES = 2048;

interface Surroundings {
  enclosure: Enclosure;
  env: Record<string, string>;
  hold: Hold;
  gate: Gate;
  /** The signal aborts when the command has gone, which withdraws any question. */
  mayReach(destination: Destination, signal: AbortSignal): Promise<boolean>;
}

/** Runs one command in a sandbox. Its connections are judged while it lives, and its damage is undone when it ends. */
export function runConfined(request: CommandRequest, around: Surroundings): RunningCommand {
  const { command, cwd, onOutput, onRemark } = request;
  const { enclosure, env, hold, gate } = around;
  let lastOutput: Uint8Array = new Uint8Array();
  const running = enclosure.run({ command, cwd, env }, (bytes) => {
    lastOutput = (bytes.length >= HINT_BYTES ? bytes : Buffer.concat([lastOutput, bytes])).subarray(-HINT_BYTES);
    onOutput(bytes);
  });

  const life = new AbortController();
  const leave = gate.admit({ mayReach: (destination) => around.mayReach(destination, life.signal), remark: onRemark });

  async function mend(isGone: boolean): Promise<void> {
    if (isGone) {
      leave();
      life.abort();
    }
    for (const remark of await hold(isGone)) onRemark(remark);
  }

  const exited = running.exited.then(async (exit): Promise<CommandExit> => {
    const hint = hintFor(new TextDecoder().decode(lastOutput), exit.code !== 0);
    if (hint) onRemark(hint);
    await mend(!exit.lingers);
    return exit;
  });
  const gone = Promise.all([exited, running.gone]).then(([{ lingers }]) => lingers ? mend(true) : undefined);
  return { exited, gone, stop: running.stop };
}
