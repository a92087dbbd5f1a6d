import { expect, test } from "bun:test";
import { join } from "node:path";
import { readLines } from "../../src/platform/lines.ts";
import { serveModel } from "../support/model-server.ts";
import { BINARY, makePlace, onTestEnd } from "../support/place.ts";
import { call } from "../support/scripted-model.ts";

const ROOT = join(import.meta.dir, "../..");

function spawn(command, place, env = {}, stdin = "") {
  const child = Bun.spawn(command, {
    cwd: place.cwd,
    env: { ...place.env, ...env },
    stdin: Buffer.from(stdin),
    stderr: "ignore",
  });
  onTestEnd(() => (child.kill("SIGKILL"), child.exited));
  return child;
}
const example = (name, ...rest) => spawn([process.execPath, join(ROOT, "examples", name)], ...rest);

test("the demo turns a failing test into a passing one", async () => {
  const child = example("demo/run.ts", makePlace());
  expect(await child.stdout.text()).toMatch(/test fails\.[^]*scripted[^]*\+.*a - b[^]*3 checks pass/);
  expect(await child.exited).toBe(0);
});

test("the script's own tool is called", async () => {
  const model = await serveModel([call("FindOwner", { component: "parser" }), { text: "The language team." }]);
  const child = example("script.ts", makePlace(), model.env);
  expect([await child.stdout.text(), await child.exited]).toEqual(["The language team.\n", 0]);
  expect(model.results()).toEqual(["the language team"]);
});

const writeOnce = ({ results }) =>
  results.length > 0 ? undefined : call("Write", { file_path: "done", content: "yes" });

test("the worker does each job in its own folder", async () => {
  const place = makePlace({ "a/x": "", "b/x": "" }, { git: false });
  const jobs = ["a", "b"].map((cwd) => JSON.stringify({ cwd, prompt: "Finish." })).join("\n");
  const child = example("worker.ts", place, (await serveModel(writeOnce)).env, jobs);
  expect((await child.stdout.text()).match(/"answer":"DONE"/g).length).toBe(2);
  expect([place.read("a/done"), place.read("b/done"), await child.exited]).toEqual(["yes", "yes", 0]);
});

test("the web service streams an answer, and ends in order", async () => {
  const child = example("web-service.ts", makePlace(), (await serveModel([{ text: "It parses.", chunk: 2 }])).env);
  const { url, token } = JSON.parse((await readLines(child.stdout).next()).value);
  const response = await fetch(url, {
    method: "POST",
    body: "What does it do?",
    headers: { authorization: `Bearer ${token}` },
  });
  expect(await response.text()).toBe("It parses.");
  child.kill("SIGTERM");
  expect(await child.exited).toBe(0);
});

test.skipIf(!Bun.which("parallel"))("the manual's GNU parallel recipe works on each repository", async () => {
  const place = makePlace({ "repos/a b/x": "", "repos/c/x": "" }, { git: false });
  const [, recipe] = /```sh\n(mkdir[^]*?parallel[^]*?)```/.exec(
    await Bun.file(join(ROOT, "docs/many-machines.md")).text(),
  );
  const env = { ...(await serveModel(writeOnce)).env, PATH: `${join(BINARY, "..")}:${place.env.PATH}` };
  expect(await spawn(["bash", "-e", "-c", recipe], place, env).exited).toBe(0);
  for (const name of ["a b", "c"]) {
    expect([place.read(`repos/${name}/done`), JSON.parse(place.read(`results/${name}.json`)).result]).toEqual([
      "yes",
      "DONE",
    ]);
  }
});
