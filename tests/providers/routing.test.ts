import { describe, expect, test } from "bun:test";
import { reachOf } from "../../src/platform/addresses.ts";
import { NoModelError } from "../../src/protocol/model.ts";
import { toEndpoint, urlOf } from "../../src/providers/endpoints.ts";
import { withFallbacks } from "../../src/providers/fallback.ts";
import { createRuntime } from "../../src/runtime/create-runtime.ts";
import { serveModel } from "../support/model-server.ts";
import { makePlace, onTestEnd } from "../support/place.ts";
import { call, scriptedModel } from "../support/scripted-model.ts";
import { routerOf } from "./served.ts";

test.each([
  ["loopback", [
    "localhost",
    "app.localhost.",
    "127.0.0.1",
    "0x7f.1",
    "2130706433",
    "::1",
    "[::ffff:127.0.0.1]",
    "0.0.0.0",
  ]],
  ["private", ["10.1.2.3", "172.31.0.1", "192.168.1.5", "100.100.1.1", "fd00::1", "gpu-box", "nas.local"]],
  ["link-local", ["169.254.1.1", "fe80::1%eth0"]],
  ["public", ["example.com", "127.0.0.1.example.com", "localhost.example.com", "172.32.0.1", "2001:db8::1", "", "a b"]],
])("%s hosts are told apart", (reach, hosts) => expect(hosts.filter((host) => reachOf(host) !== reach)).toEqual([]));

test.each([
  ["gpu", "http://gpu:11434/api/chat"],
  [":8000", "http://127.0.0.1:8000/api/chat"],
  ["0.0.0.0", "http://127.0.0.1:11434/api/chat"],
  ["::", "http://[::1]:11434/api/chat"],
  ["[::1]:80", "http://[::1]/api/chat"],
  [" https://gpu/ollama/v1/ ", "https://gpu/ollama/api/chat"],
])("OLLAMA_HOST=%p is read as Ollama reads it", (baseUrl, url) => {
  expect(urlOf(toEndpoint("ollama", { kind: "ollama", baseUrl }, {}), "/api/chat")).toBe(url);
});

describe("names", () => {
  const keys = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o" };
  const profiles = { lab: { kind: "openai-compatible", baseUrl: "http://lab", tiers: { haiku: "small" } } };
  test.each([
    [undefined, keys, {}, "anthropic/"],
    [undefined, { OPENAI_API_KEY: "o" }, {}, "openai/"],
    [undefined, {}, {}, "ollama/"],
    [undefined, keys, { model: "lab", profiles }, "lab/"],
    [undefined, { SHARPCLAW_MODEL: "ollama/a" }, { model: "ollama/b" }, "ollama/a"],
    ["Sonnet[1m]", keys, {}, "anthropic/claude-sonnet-5-6"],
    ["haiku", { OPENAI_API_KEY: "o" }, {}, "openai/gpt-6-luna"],
    ["haiku", keys, { model: "ollama/qwen3" }, "ollama/qwen3"],
    ["haiku", keys, { model: "lab/big", profiles }, "lab/small"],
    ["qwen3:8b", keys, {}, "ollama/qwen3:8b"],
    ["gpt-oss:20b", keys, {}, "ollama/gpt-oss:20b"],
    ["ollama/hf.co/a/b", {}, {}, "ollama/hf.co/a/b"],
    ["quick", {}, { modelAliases: { quick: "tiny", tiny: "lab/x" }, profiles }, "lab/x"],
  ])("%p with %j and %j means %p", (name, env, settings, meant) => {
    const { provider, model = "" } = routerOf(env, settings).chosen(name);
    expect(`${provider}/${model}`).toBe(meant);
  });

  test("mistakes are named", () => {
    expect(() => routerOf({}, { modelAliases: { a: "b", b: "a" } }).chosen("a")).toThrow("form a loop");
    expect(() => routerOf({}).endpointAt({ provider: "olama" })).toThrow("one of: anthropic, openai, ollama");
    expect(() => routerOf({}).endpointAt({ provider: "openai" })).toThrow("export OPENAI_API_KEY=");
  });

  test("--offline passes over a vendor's key, and refuses a hosted endpoint", () => {
    const router = routerOf(keys, {}, { offline: true });
    expect(router.chosen(undefined).provider).toBe("ollama");
    expect(() => router.endpointAt({ provider: "anthropic" })).toThrow("--offline refuses");
  });
});

describe("discovery", () => {
  const installed = {
    "embed:latest": { size: 9e6, capabilities: ["embedding"] },
    "huge:480b-cloud": { size: 1, capabilities: ["completion", "tools"] },
    "chatty:latest": { size: 8e6, capabilities: ["completion"] },
    "small:latest": { size: 1e6, capabilities: ["completion", "tools"], parameters: "stop x\nnum_ctx    65536" },
    "large:8b": { size: 5e6, capabilities: ["completion", "tools"] },
    "vast:latest": { size: 9e14, capabilities: ["completion", "tools"] },
  };
  const model_info = { "general.architecture": "q", "q.context_length": 131_072 };
  const ollama = (loaded = [], names = Object.keys(installed)) =>
    serveModel([], {
      dialect: "ollama",
      routes: {
        "/api/tags": { models: names.map((name) => ({ name, size: installed[name].size })) },
        "/api/ps": { models: loaded },
        "/api/show": ({ model }) => {
          const found = installed[model] ?? installed[`${model}:latest`];
          return found && { ...found, model_info };
        },
      },
    });
  const target = ({ url }, model?, more?) =>
    routerOf({ OLLAMA_HOST: url }, {}, more).target({ provider: "ollama", model });

  test("Ollama's best model has tools, is loaded, or is the largest that fits", async () => {
    expect(await target(await ollama())).toMatchObject({ model: "large:8b", window: 32_768, local: true });
    expect((await target(await ollama([{ name: "small:latest" }, { name: "chatty:latest" }]))).model).toBe("small");
  });

  test("a cloud model is never picked, and is not local when named", async () => {
    const server = await ollama([], ["embed:latest", "huge:480b-cloud"]);
    await expect(target(server)).rejects.toThrow(NoModelError);
    expect((await target(server, "huge:480b-cloud")).local).toBe(false);
    await expect(target(server, "huge:480b-cloud", { offline: true })).rejects.toThrow("--offline refuses");
  });

  test("the window is the user's, else a larger one that the model or server was given, within its training", async () => {
    const server = await ollama([{ name: "large:8b", context_length: 100_000 }, {
      name: "chatty:latest",
      context_length: 4096,
    }]);
    const asked = [["small"], ["large:8b"], ["chatty"], ["small", 8192], ["small", 500_000]];
    const windows = await Promise.all(
      asked.map(async ([model, contextWindow]) => (await target(server, model, { contextWindow })).window),
    );
    expect(windows).toEqual([65_536, 100_000, 32_768, 8192, 131_072]);
  });

  test("a missing model gets its command", async () => {
    await expect(target(await ollama(), "qwen3")).rejects.toThrow('No model "qwen3" in Ollama. Run: ollama pull qwen3');
  });

  const listed = { "/v1/models": { data: [{ id: "text-embedding" }, { id: "m" }] } };
  const studio = {
    key: "m",
    max_context_length: 131_072,
    loaded_instances: [{ id: "m", config: { context_length: 6000 } }],
  };
  test.each([
    ["vLLM", { "/v1/models": { data: [{ id: "m", max_model_len: 6000 }] } }, 6000, true],
    ["llama.cpp", { ...listed, "/props": { default_generation_settings: { n_ctx: 6000 } } }, 6000, true],
    ["LM Studio", { ...listed, "/api/v1/models": { models: [studio] } }, 6000, true],
    ["a gateway", listed, 32_768, false],
  ])(
    "the served window of %s is found, and only a server's own model is free",
    async (_name, routes, window, local) => {
      const { settings } = await serveModel([], { dialect: "chat", routes });
      const found = await routerOf({}, settings).target({ provider: "lab" });
      expect([found.model, found.window, found.local, found.price?.input]).toEqual([
        "m",
        window,
        local,
        local ? 0 : undefined,
      ]);
    },
  );

  test("a hosted provider costs no round trip before the first request", async () => {
    const { env, lookUps } = await serveModel();
    await routerOf(env).open({ provider: "anthropic", model: "unheard-of" });
    expect(lookUps).toEqual([]);
  });
});

describe("fallback", () => {
  const chain = (models, restMs?) =>
    withFallbacks(models.map((model, at) => ({ name: `m${at}`, open: async () => model })), restMs);
  const ask = (model, purpose = "step") => model.complete({ purpose }, new AbortController().signal);

  test("a model that failed is passed over until it has rested", async () => {
    for (const [restMs, asked] of [[60_000, 1], [0, 2]]) {
      const first = scriptedModel([new Error("down")]);
      const model = await chain([first, scriptedModel()], restMs);
      await ask(model);
      await ask(model);
      expect(first.requests).toHaveLength(asked);
    }
  });

  test("the last error lists every failure, and warming never falls back", async () => {
    const model = await chain([scriptedModel(() => new Error("busy")), scriptedModel(() => new Error("no credit"))]);
    await expect(ask(model, "warm")).rejects.toThrow(/^busy$/);
    await expect(ask(model)).rejects.toThrow("Every model failed.\n  m0: busy\n  m1: no credit");
  });
});

describe("a local session beside a hosted key", () => {
  async function both(script = []) {
    const local = await serveModel(script, { dialect: "ollama" });
    const hosted = await serveModel();
    const place = makePlace({
      "a.txt": "one\n",
      ".sharpclaw/settings.json": { permissions: { deny: ["anthropic/y"] } },
    });
    const env = { ...place.env, ...hosted.env, ...local.env, SHARPCLAW_MODEL: undefined };
    const runtime = createRuntime({ cwd: place.cwd, env });
    onTestEnd(() => runtime.close());
    return { local, hosted, runtime };
  }

  test("stays local for a tier, or a hosted model that only a file names", async () => {
    const { local, runtime } = await both();
    const { parts } = await runtime.open({ model: local.id, settings: '{"modelAliases": {"big": "anthropic/x"}}' });
    for (const name of ["haiku", "claude-opus-4-5", "anthropic/y"]) {
      expect((await parts.models.resolve(name)).id).toBe(local.id);
    }
    expect((await parts.models.resolve("big")).id).toBe("anthropic/x");
  });

  test("stays local when resumed, and opens while its server is away", async () => {
    const { local, hosted, runtime } = await both();
    const first = await runtime.open({ model: local.id });
    await first.prompt("Go.");
    await first.close();
    local.close();
    const resumed = await runtime.open({ continue: true });
    expect((await resumed.prompt("Go on.")).halt.message).toContain("ollama serve");
    expect(hosted.requests).toEqual([]);
  });

  test("moves when the user says so, with a valid history", async () => {
    const { local, hosted, runtime } = await both([{ thinking: "Hm.", ...call("Read", { file_path: "a.txt" }) }]);
    const session = await runtime.open({ model: local.id });
    await session.prompt("Go.");
    await session.send({ type: "configure", model: hosted.id, effort: "low" });
    await session.prompt("Go on.");
    const { body, results } = hosted.requests[0];
    expect([body.messages[1].content.map(({ type }) => type), results.length]).toEqual([["tool_use"], 1]);
    expect(body.output_config.effort).toBe("low");
  });

  test("falls back when its server is down and a fallback is named", async () => {
    const { local, hosted, runtime } = await both();
    local.close();
    const session = await runtime.open({ model: local.id, fallbackModel: [hosted.id] });
    expect([await session.prompt("Go."), hosted.requests.length]).toEqual([{ answer: "DONE" }, 1]);
  });
});

test("offline, Ollama is not even asked about a cloud model", async () => {
  const { env, lookUps } = await serveModel([], { dialect: "ollama" });
  const router = routerOf(env, {}, { offline: true });
  await expect(router.open(router.chosen("ollama/gpt-oss:120b-cloud"))).rejects.toThrow("runs in a cloud");
  expect(lookUps).toEqual([]);
});
