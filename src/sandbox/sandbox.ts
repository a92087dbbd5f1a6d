import { mkdtempSync, rmSync, statSync } from "node:fs";
import { kindOf } from "../platform/files.ts";
import type { CommandRequest, RunningCommand, SandboxPolicy, SandboxStatus } from "../protocol/shell.ts";
import { Enclosure } from "./enclosure.ts";
import { helperFiles, supervisorCommand } from "./helper/command-line.ts";

/** The sandboxes of one session. */
export class Sandbox {
  readonly #temp = mkdtempSync("/tmp/sharpclaw-");
  readonly #open = new Map<string, Enclosure>();

  async status(policy: SandboxPolicy): Promise<SandboxStatus> {
    if (!policy.enabled) return { backend: "none" };
    await this.#enclosure(policy, true);
    return { backend: "bubblewrap" };
  }

  async start(request: CommandRequest, policy: SandboxPolicy): Promise<RunningCommand> {
    const enclosure = await this.#enclosure(policy, policy.enabled && !request.leavesSandbox);
    return enclosure.run({ command: request.command, cwd: request.cwd, env: policy.env }, request.onOutput);
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.values().map((enclosure) => enclosure.close()));
    rmSync(this.#temp, { recursive: true, force: true });
  }

  async #enclosure(policy: SandboxPolicy, isConfined: boolean): Promise<Enclosure> {
    const bind = (flag: string, paths: string[]): string[] =>
      paths.filter(kindOf).flatMap((path) => [flag, path, path]);
    const hide = (path: string): string[] =>
      kindOf(path) === "folder" ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
    const wrap = [
      ...["bwrap", "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--ro-bind", "/", "/"],
      ...["--dev", "/dev", "--proc", "/proc", "--bind", this.#temp, "/tmp", ...bind("--bind", [this.#temp])],
      ...bind("--ro-bind", helperFiles()),
      ...bind("--bind", policy.writable),
      ...bind("--ro-bind", policy.readOnly),
      ...policy.hidden.filter(kindOf).flatMap(hide),
      ...bind("--ro-bind", policy.visible),
    ];
    const inodes = [...policy.hidden, ...policy.readOnly].filter(kindOf).map((path) => statSync(path).ino);
    const key = JSON.stringify(isConfined && [wrap, inodes]);
    let enclosure = this.#open.get(key);
    if (!enclosure?.isOpen) {
      const supervisor = supervisorCommand(Bun.which("bash") ?? "/bin/bash", this.#temp);
      enclosure = new Enclosure([...isConfined ? wrap : [], ...supervisor]);
      this.#open.set(key, enclosure);
    }
    await enclosure.started();
    return enclosure;
  }
}
