import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { serveModel } from "../support/model-server.ts";
import { makePlace, onTestEnd, until } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";
import { onEachBackend, sleeper, WORKS } from "../support/shell.ts";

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

onEachBackend((backend) => {
  test("what a command planted is undone even if sharpclaw is killed", async () => {
    const plant =
      "git config core.fsmonitor ./run; git config pull.rebase true; echo {} >.mcp.json; echo $TMPDIR >temp";
    const place = makePlace({
      "plant.sh": `${plant}; sleep 600`,
      "~/replies.json": { replies: [bash("sh plant.sh")] },
    });
    const flags = [
      "--model",
      `replay/${place.at("~/replies.json")}`,
      "--settings",
      JSON.stringify({ sandbox: { backend } }),
    ];
    const { child } = place.start(["-p", "Go.", ...flags], { env: { TMPDIR: place.root } });
    await until(() => place.exists("temp") && place.read("temp"));
    child.kill("SIGKILL");
    await until(() => !existsSync(place.read("temp").trim()));
    expect(place.git("config", "--local", "--get-regexp", "fsmonitor|rebase")).toBe("pull.rebase true\n");
    expect(place.exists(".mcp.json")).toBe(false);
    expect(place.read("~/.sharpclaw/set-aside/after-kill.log")).toContain("core.fsmonitor");
  });

  test("a kill between commands leaves the user's own changes alone", async () => {
    const place = makePlace();
    const model = await serveModel([bash("echo $TMPDIR"), { hang: true }]);
    const flags = ["--settings", JSON.stringify({ sandbox: { backend } })];
    const { child } = place.start(["-p", "Go.", ...flags], { env: { ...model.env, TMPDIR: place.root } });
    await until(() => model.requests.length === 2);
    place.write(".mcp.json", "{}");
    child.kill("SIGKILL");
    await until(() => !existsSync(model.results()[0]));
    expect(place.read(".mcp.json")).toBe("{}");
  });
});

/** The binary tries its own server and one outside, on a kernel that refuses a call. */
async function tryServers(backend, call, flag) {
  const outer = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("outer") });
  onTestEnd(() => outer.stop(true));
  const place = makePlace({
    "try.js": `const inner = Bun.serve({ port: 0, fetch: () => new Response("inner") });
      const get = (port) => fetch("http://127.0.0.1:" + port).then((it) => it.text(), () => "failed");
      await Bun.write("result", await get(inner.port) + " " + await get(${outer.port}));
      process.exit();`,
    "~/replies.json": { replies: [bash(`${process.execPath} try.js`), { text: "Done." }] },
  });
  const under = [process.execPath, join(import.meta.dir, "../support/refuse-call.ts"), call, flag];
  const flags = ["--model", `replay/${place.at("~/replies.json")}`, "--output-format", "json"];
  const settings = JSON.stringify({ sandbox: { backend } });
  const { stdout } = await place.cli(["-p", "Go.", ...flags, "--settings", settings], { under });
  return { ...JSON.parse(stdout).sandbox, result: place.exists("result") && place.read("result") };
}

test.if(WORKS.landlock)("connections are judged where sockets cannot be borrowed, as in Docker", async () => {
  expect(await tryServers("landlock", "pidfd_getfd", "0")).toMatchObject({ result: "inner failed" });
});

test.if(WORKS.bubblewrap && WORKS.landlock)(
  "with no broker, bubblewrap shuts the network and Landlock is not used",
  async () => {
    const caveat = expect.stringContaining("only their own");
    expect(await tryServers("bubblewrap", "seccomp", "8")).toMatchObject({ result: "inner failed", caveat });
    expect(await tryServers("landlock", "seccomp", "8")).toMatchObject({ result: false, backend: "none" });
  },
);
