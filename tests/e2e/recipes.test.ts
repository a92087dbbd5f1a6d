import { expect, test } from "bun:test";
import { join } from "node:path";
import { serveModel } from "../support/model-server.ts";
import { BINARY, makePlace } from "../support/place.ts";

const page = await Bun.file(join(import.meta.dir, "../../docs/scripting.md")).text();
const recipes = /```sh\n([^]*?)```/.exec(page)[1].split("\n\n");

test.each(recipes.map((recipe) => [recipe.split("\n")[0], recipe]))("the recipe %s", async (_title, recipe) => {
  const place = makePlace({ "a.md": "", "b.md": "", "package.json": { scripts: { test: "true" } } });
  const model = await serveModel(() => ({ text: '{"count":2}' }));
  const env = { ...place.env, ...model.env, PATH: `${join(BINARY, "..")}:${place.env.PATH}` };
  const shell = Bun.spawn(["bash", "-e", "-o", "pipefail", "-c", recipe], { cwd: place.cwd, env, stderr: "pipe" });
  expect([await shell.stderr.text(), await shell.exited]).toEqual(["", 0]);
  expect(await shell.stdout.text()).toBe('{"count":2}\n'.repeat(Math.max(1, model.requests.length)));
});
