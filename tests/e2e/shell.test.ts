import { describe, expect, test } from "bun:test";
import { makePlace, until } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";
import { onEachBackend, sleeper } from "../support/shell.ts";

function declare(flags, backend) {
  function start(replies) {
    const place = makePlace({ "~/replies.json": { replies } });
    const env = { TMPDIR: place.root };
    return place.start(["-p", "Go.", "--model", `replay/${place.at("~/replies.json")}`, ...flags], { env });
  }

  test("the binary runs a command and names its sandbox", async () => {
    const { code, stdout } = await start([bash("echo $((6 * 7)) | tee answer"), { text: "Done." }]).done;
    expect(code).toBe(0);
    expect(stdout).toContain('"42"');
    expect(JSON.parse(stdout.trim().split("\n").at(-1)).sandbox.backend).toBe(backend);
  });

  test("nothing outlives a killed sharpclaw", async () => {
    const [job, foreground] = [sleeper(), sleeper()];
    const { child } = start([bash(`${job.command} &`), bash(foreground.command)]);
    await until(() => job.isRunning() && foreground.isRunning());
    child.kill("SIGKILL");
    await until(() => !job.isRunning() && !foreground.isRunning());
  });
}

const STREAM = ["--output-format", "stream-json"];
describe("with no sandbox", () => declare([...STREAM, "--permission-mode", "dangerFullAccess"], "none"));
onEachBackend((backend) => declare([...STREAM, "--settings", JSON.stringify({ sandbox: { backend } })], backend));
