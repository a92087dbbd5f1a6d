import { expect, test } from "bun:test";
import { killAtRandom } from "../support/kills.ts";
import { makePlace, until } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";

/** A place, and the flags that play these replies there. */
function scene(replies, files = {}) {
  const place = makePlace({ "~/script.json": replies, "~/done.json": [{ text: "Done." }], ...files });
  const playing = (name) => ["-p", "Go.", "--model", `replay/${place.at(`~/${name}.json`)}`];
  return { ...place, script: playing("script"), done: playing("done") };
}

test.each(["fileSystem", "sqlite"])("kills lose nothing in the %s store", async (kind) => {
  const moments = [0.1, 0.35, 0.6, 0.8];
  expect((await killAtRandom(kind, moments.length, () => moments.pop() ?? 0.5)).events).toBeGreaterThan(100);
});

test("undo reaches past a later session that changed nothing, and needs no model", async () => {
  const s = scene([bash("echo agent > a.txt"), { text: "Done." }], { "a.txt": "start\n" });
  await s.cli(s.script);
  await s.cli(s.done);
  expect((await s.cli(["diff"])).stdout).toContain("+agent");
  expect(await s.cli(["undo"])).toMatchObject({ code: 0, stdout: "Undid turn 1: 1 file.\n  restored  a.txt\n" });
  expect(s.read("a.txt")).toBe("start\n");
  expect((await s.cli(["undo"])).code).toBe(1);
});

test("a killed turn shows as failed, and is undone only on the user's word", async () => {
  const s = scene([bash("rm a.txt; sleep 60")], { "a.txt": "start\n" });
  const { child, done } = s.start(s.script);
  await until(() => !s.exists("a.txt"));
  const status = async () => JSON.parse((await s.cli(["sessions", "list", "--json"])).stdout)[0].status;
  expect(await status()).toBe("running");
  expect((await s.cli([...s.done, "--continue"])).stderr).toContain(`process ${child.pid}`);
  child.kill("SIGKILL");
  await done;
  expect(await status()).toBe("failed");
  expect(await s.cli(["undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("never ended") });
  await s.cli(["undo", "--force"]);
  expect(s.read("a.txt")).toBe("start\n");
});

const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
const canMount = Bun.which("unshare") && Bun.spawnSync([...OWN_MOUNTS, "true"]).success;

test.if(Boolean(canMount)).each(["fileSystem", "sqlite"])(
  "a full disk is a clear error in the %s store, and the session goes on",
  async (kind) => {
    const s = scene([{ text: "x".repeat(600_000) }], { "~/disk/.keep": "" });
    const steps =
      `mount -t tmpfs -o size=400k none ~/disk && "$@"; echo "exit $?"; mount -o remount,size=9m ~/disk && ` +
      `"$@" --continue --model replay/$HOME/done.json`;
    const args = [...s.script, "--storage-root", s.at("~/disk"), "--session-store", kind];
    const { stdout, stderr } = await s.cli(args, { under: [...OWN_MOUNTS, "sh", "-c", steps, "sh"] });
    expect(stderr).toContain("The disk is full");
    expect(stdout).toBe("exit 1\nDone.\n");
  },
);
