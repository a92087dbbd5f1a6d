import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { onTestEnd } from "./place.ts";
import { WIRE_FORMATS } from "./wire-formats.ts";

export const DIALECTS = ["anthropic", "responses", "chat", "ollama"];
export const MODEL = "scripted";

/**
 * A scripted model on loopback, for tests of the binary. It stops when the test ends.
 *
 *     const model = await serveModel([bash("ls"), { text: "Listed." }]);
 *     await place.cli(["-p", "List the files."], { env: model.env });
 *
 * `script` lists the replies, after which it says DONE, or is a function of the request and its number. A reply is
 * `{ text, thinking, calls: [{ name, input }], stop }`, as for `scriptedModel`, and may add:
 *
 * - `usage`; `chunk`, the characters in a delta; `delayMs` between frames; `json` on a call, its raw arguments
 * - `status`, `message`, `headers`: an HTTP error. `error`: one in mid-stream
 * - `hang`: no answer. `reset`: the connection drops. `stall`: silence. `unfinished`: a clean end. All but the first
 *   come halfway through the reply
 * - `frames`: raw text to stream
 *
 * `routes` maps other paths to their JSON, or to a function of the request's body that gives JSON or a Response.
 */
export async function serveModel(script = [], options = {}) {
  const { dialect = "anthropic", window = 200_000, capabilities = ["completion", "tools"], routes = {} } = options;
  const requests = [];
  const lookUps = [];
  const answers = {
    "/api/version": { version: "0.24.0" },
    "/api/tags": { models: [{ name: `${MODEL}:latest`, size: 1e9 }] },
    "/api/ps": { models: [] },
    "/api/show": { capabilities, model_info: { "general.architecture": "llama", "llama.context_length": window } },
    "/v1/models": { data: [{ id: MODEL, max_model_len: window }] },
    ...routes,
  };

  async function handle(incoming, outgoing) {
    const arrivedAt = performance.now();
    const raw = await readAll(incoming);
    const { pathname: path } = new URL(incoming.url, url);
    const request = {
      path,
      url: incoming.url,
      headers: incoming.headers,
      raw,
      body: raw ? JSON.parse(raw) : undefined,
    };
    const format = path in routes ? undefined : WIRE_FORMATS[path];
    if (!format) return lookUps.push(request), answerLookUp(answers[path], request, outgoing);

    const number = requests.push(Object.assign(request, {
      arrivedAt,
      at: performance.now(),
      purpose: incoming.headers["x-sharpclaw-purpose"],
      system: format.system(request.body),
      tools: (request.body.tools ?? []).map((tool) => tool.function?.name ?? tool.name),
      results: format.results(request.body),
    })) - 1;
    const reply = await (typeof script === "function" ? script(request, number) : script[number]) ?? { text: "DONE" };
    await answer(format, reply, { number, size: raw.length }, outgoing);
    request.answeredAt = performance.now();
  }

  const server = createServer({ noDelay: true }, (incoming, outgoing) => {
    handle(incoming, outgoing).catch((error) => outgoing.writeHead(400).end(`The test's script failed: ${error}`));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => (server.closeAllConnections(), server.close());
  onTestEnd(close);

  const [provider, variables] = {
    anthropic: ["anthropic", { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "test-key-anthropic" }],
    responses: ["openai", { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "test-key-openai" }],
    chat: ["lab", {}],
    ollama: ["ollama", { OLLAMA_HOST: url }],
  }[dialect];
  const id = `${provider}/${MODEL}`;
  const settings = dialect === "chat" ? { profiles: { lab: { kind: "openai-compatible", baseUrl: `${url}/v1` } } } : {};
  return {
    url,
    id,
    /** Chooses this model. The `chat` dialect also needs `settings`, which hold its profile. */
    env: { ...variables, SHARPCLAW_MODEL: id },
    settings,
    /** Each has `purpose`, `system`, `tools` (names), `results` (texts), `body`, `raw`, `headers`, `path` and `at`. */
    requests,
    /** The requests that were not for a reply. */
    lookUps,
    /** The text of each tool result in the latest request. */
    results: () => requests.at(-1).results,
    close,
  };
}

async function answerLookUp(route, request, outgoing) {
  const value = typeof route === "function" ? await route(request.body, request) : route;
  const missing = Response.json({ error: "not found" }, { status: 404 });
  const response = value instanceof Response ? value : value ? Response.json(value) : missing;
  outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
}

async function answer(format, reply, { number, size }, outgoing) {
  if (reply.hang) return;
  if (reply.status || reply instanceof Error) {
    outgoing.writeHead(reply.status ?? 400, { "content-type": "application/json", ...reply.headers });
    return outgoing.end(JSON.stringify(format.failure(reply.message ?? "scripted failure")));
  }
  const frames = reply.frames ?? format.frames({
    ...reply,
    number,
    pieces: reply.text?.match(new RegExp(`.{1,${reply.chunk ?? ""}}`, "gsu")) ?? [],
    calls: (reply.calls ?? []).map((call, index) => ({
      id: `call_${number}_${index}`,
      json: JSON.stringify(call.input),
      ...call,
    })),
    usage: { input: Math.ceil(size / 4), output: 20, cacheRead: 0, cacheWrite: 0, ...reply.usage },
  });
  const isLines = format.dialect === "ollama";
  const sent = reply.reset || reply.stall || reply.unfinished || reply.error
    ? frames.slice(0, frames.length / 2)
    : frames;
  if (reply.error) sent.push(`${isLines ? "" : "data: "}${JSON.stringify(format.failure(reply.error))}\n\n`);

  outgoing.writeHead(200, { "content-type": isLines ? "application/x-ndjson" : "text/event-stream" });
  for (const frame of reply.delayMs ? sent : [sent.join("")]) {
    await new Promise((written) => outgoing.write(frame, written));
    if (reply.delayMs) await Bun.sleep(reply.delayMs);
  }
  if (reply.reset) outgoing.destroy();
  else if (!reply.stall) outgoing.end();
}
