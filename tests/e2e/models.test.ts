import { expect, test } from "bun:test";
import { serveModel } from "../support/model-server.ts";
import { makePlace } from "../support/place.ts";
import { bash } from "../support/scripted-model.ts";

const SETTINGS = "~/.sharpclaw/settings.json";
const json = async (running) => JSON.parse((await running).stdout);

test("with no set-up it finds Ollama, past any proxy, and runs a call written as text", async () => {
  const text = '<tool_call>{"name": "write_file", "arguments": {"path": "made", "content": "x"}}</tool_call>';
  const { url } = await serveModel([{ text }], { dialect: "ollama" });
  const proxy = await serveModel();
  const place = makePlace();
  const run = await place.cli(["-p", "Go."], { env: { OLLAMA_HOST: url, HTTP_PROXY: proxy.url } });
  expect([run.stdout, place.read("made"), proxy.lookUps, proxy.requests]).toEqual(["DONE\n", "x", [], []]);
});

test("with no model anywhere it says how to get one", async () => {
  const { code, stderr } = await makePlace().cli(["-p", "Go."]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/ollama serve, then ollama pull \S+\n.*ANTHROPIC_API_KEY/);
});

test("a profile is added, used and removed, and is sent only its own key", async () => {
  const { url, requests } = await serveModel([], { dialect: "chat" });
  const place = makePlace({ [SETTINGS]: "{\n  // mine\n}\n" });
  const env = { LAB_KEY: "lab-key", OPENAI_API_KEY: "other-key", OPENAI_BASE_URL: "http://127.0.0.1:1" };
  const cli = (...args) => place.cli(args, { env });
  const flags = ["--kind", "vLLM", "--url", url, "--api-key-env", "LAB_KEY", "--header", "X-Team: blue"];
  expect((await cli("profiles", "add", "lab", ...flags, "--context-window", "9000")).stdout).toContain(
    "It has 1 model.",
  );
  expect((await cli("profiles", "add", "lab", ...flags)).code).toBe(2);
  await cli("profiles", "use", "lab");
  expect((await cli("-p", "Go.")).stdout).toBe("DONE\n");
  expect(requests[0].headers).toMatchObject({ authorization: "Bearer lab-key", "x-team": "blue" });
  expect(await json(cli("models", "--json"))).toMatchObject([{ id: "lab/scripted", window: 9000, current: true }]);
  expect((await json(cli("profiles", "--json"))).map(({ health }) => health)).toEqual(["no key", "down", "down", "ok"]);
  await cli("profiles", "remove", "lab");
  expect(place.read(SETTINGS)).toContain("// mine");
  expect(place.read(SETTINGS)).not.toContain("lab");
});

test.each([
  "/",
  "/openai/v1/",
  "/openai/responses?api-version=2025-04-01-preview",
  "/openai/deployments/my-deployment/chat/completions?api-version=2025-01-01-preview",
])("an Azure profile at %s gets its path and its kind of key", async (path) => {
  const routes = { "/openai/v1/responses": () => Response.json({ error: { message: "reached" } }, { status: 400 }) };
  const { url, lookUps } = await serveModel([], { routes });
  const place = makePlace();
  const env = { AZURE_OPENAI_API_KEY: "azure-key" };
  await place.cli(["profiles", "add", "azure", "--url", url + path, "--model", "my-deployment", "--use"], { env });
  expect((await place.cli(["-p", "Go."], { env })).stderr).toContain("reached");
  expect(lookUps.at(-1)).toMatchObject({ headers: { "api-key": "azure-key" }, body: { model: "my-deployment" } });
});

test("a vendor's key is named only for the vendor's own address", async () => {
  const place = makePlace();
  const add = (...args) => json(place.cli(["profiles", "add", ...args, "--kind", "anthropic", "--json", "--offline"]));
  expect((await add("work")).apiKeyEnv).toBe("ANTHROPIC_API_KEY");
  expect((await add("gateway", "--url", "http://127.0.0.1:1")).apiKeyEnv).toBeUndefined();
});

test("a key given in place of its variable's name is refused", async () => {
  const place = makePlace();
  const run = await place.cli(["profiles", "add", "lab", "--url", "http://127.0.0.1:1", "--api-key-env", "sk-1"]);
  expect([run.code, place.exists(SETTINGS)]).toEqual([2, false]);
});

test("a hosted service's key is checked once, and again when it changes", async () => {
  const { url, lookUps } = await serveModel();
  const place = makePlace({}, { git: false });
  // The address must read as a public one, so this test's own server stands in as its proxy.
  const check = (key) =>
    place.cli(["models"], {
      env: { HTTP_PROXY: url, ANTHROPIC_BASE_URL: "http://hosted.invalid", ANTHROPIC_API_KEY: key },
    });
  for (const key of ["first", "first", "second"]) expect((await check(key)).stdout).toContain("anthropic/scripted");
  expect(lookUps.map(({ headers }) => headers.authorization)).toEqual(["Bearer first", "Bearer second"]);
});

test("models pull reports success only when Ollama does", async () => {
  const lines = (
    { model },
  ) => [
    { status: "pulling", digest: "d", total: 9, completed: 3 },
    { good: { status: "success" }, bad: { error: "file does not exist" } }[model] ?? {},
  ];
  const routes = { "/api/pull": (body) => new Response(lines(body).map((line) => JSON.stringify(line)).join("\n")) };
  const { env } = await serveModel([], { dialect: "ollama", routes });
  const place = makePlace();
  const [good, bad, cut] = await Promise.all(
    ["ollama/good", "bad", "cut"].map((name) => place.cli(["models", "pull", name], { env })),
  );
  expect([good.code, bad.code, cut.code]).toEqual([0, 1, 1]);
  expect(bad.stderr).toContain("file does not exist");
});

test("models test judges by the result, and --unaided turns the help off", async () => {
  const written = {
    text: `<tool_call>${
      JSON.stringify({ name: "Bash", arguments: bash("echo hello world > hello.txt").calls[0].input })
    }</tool_call>`,
  };
  const { env } = await serveModel(({ results }) => results.length ? undefined : written, { dialect: "ollama" });
  const place = makePlace();
  const trial = (...more) =>
    json(place.cli(["models", "test", "--json", "--task", "create-file", "--task", "rename-file", ...more], { env }));
  expect((await trial()).results).toMatchObject([{ solved: true, steps: 2 }, { solved: false }]);
  expect((await trial("--unaided")).solved).toBe(0);
  expect(place.git("status", "--short")).toBe("");
});

test("doctor passes a sound set-up, and gives a fix for each fault", async () => {
  const place = makePlace();
  const sound = await serveModel([], { dialect: "ollama" });
  expect((await place.cli(["doctor"], { env: sound.env })).code).toBe(0);

  const refusing = await serveModel([], { routes: { "/v1/models": () => new Response("no", { status: 401 }) } });
  place.write(SETTINGS, { modle: "x" });
  const run = await place.cli(["doctor", "--json"], { env: refusing.env });
  const checks = Object.fromEntries(
    JSON.parse(run.stdout).map(({ name, status, detail }) => [name, `${status} ${detail}`]),
  );
  expect(run.code).toBe(1);
  expect(checks.anthropic).toMatch(/^fail .*Check the key in ANTHROPIC_API_KEY/s);
  expect(checks.settings).toMatch(/^warn .*modle/);
  expect(checks.ollama).toMatch(/^off .*ollama serve/);
});
