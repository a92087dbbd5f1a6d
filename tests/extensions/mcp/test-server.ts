// An MCP server for tests. Run as a program it speaks on stdio: bun test-server.ts [MANNER...]

import { appendFileSync } from "node:fs";

const tool = (name, inputSchema?) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: inputSchema ?? { type: "object" },
});
const text = (words) => ({ content: [{ type: "text", text: words }] });
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Returns the function that takes a message. `send` gets its answers, and what the server says of its own accord. */
export function testServer(send, manners = []) {
  const tools = ["echo", "env", "crash", "hang", "grow", "media", "data", "ask", "cancelled"].map((name) => tool(name));
  if (manners.includes("odd")) {
    const choice = (name) => ({ properties: { id: { type: "string" }, [name]: true }, required: ["id", name] });
    tools.push(
      tool("a.b"),
      tool("a_b"),
      tool("union", { anyOf: [choice("x"), choice("y")] }),
      tool("bad", { type: "string" }),
    );
  }
  const post = (message) => send({ jsonrpc: "2.0", ...message });
  const cancelled = [];
  let answered;
  const calls = {
    env: ({ name }) => text(process.env[name] ?? "unset"),
    crash({ log }) {
      appendFileSync(log, "crash\n");
      console.error("out of memory");
      process.exit(3);
    },
    hang: () => new Promise(() => {}),
    cancelled: () => text(String(cancelled.length)),
    grow: () => (tools.push(tool("new")), post({ method: "notifications/tools/list_changed" }), text("grown")),
    data: () => ({ content: [], structuredContent: { sum: 3 }, isError: true }),
    media: () => ({
      content: [
        { type: "image", mimeType: "image/jpeg", data: PIXEL },
        { type: "image", mimeType: "image/png", data: "AAAA" },
        { type: "audio", mimeType: "audio/wav", data: "AAAA" },
      ],
    }),
    async ask() {
      const properties = {
        age: { type: "integer" },
        sure: { type: "boolean" },
        name: { type: "string", default: "Ann" },
      };
      post({
        id: "q",
        method: "elicitation/create",
        params: { message: "Who?", requestedSchema: { type: "object", properties } },
      });
      return text(JSON.stringify(await new Promise((resolve) => answered = resolve)));
    },
  };
  const methods = {
    "initialize": ({ protocolVersion }) =>
      manners.includes("mute") ? new Promise(() => {}) : {
        protocolVersion,
        capabilities: { tools: {}, prompts: {}, resources: {} },
        serverInfo: { name: "test", version: "1" },
        instructions: "SERVER-ADVICE",
      },
    "tools/list": ({ cursor = "0" }) => ({
      tools: tools.slice(+cursor, +cursor + 4),
      nextCursor: +cursor + 4 < tools.length ? String(+cursor + 4) : manners.includes("odd") ? cursor : undefined,
    }),
    "tools/call": ({ name, arguments: input }) => calls[name]?.(input) ?? text(`${name}: ${input.text}`),
    "prompts/list": () => ({
      prompts: [{ name: "greet", arguments: [{ name: "who", required: true }, { name: "how" }] }],
    }),
    "prompts/get": ({ arguments: { who, how } }) => ({
      messages: [{ role: "user", content: text(`Greet ${who}, ${how}`).content[0] }],
    }),
    "resources/list": () => ({ resources: [{ uri: "note://one", name: "One" }] }),
    "resources/read": ({ uri }) => ({ contents: [{ uri, text: `CONTENT of ${uri}` }] }),
  };
  return async ({ id, method, params = {}, result }) => {
    if (method === "notifications/cancelled") cancelled.push(params.requestId);
    if (result) return answered(result);
    if (id === undefined) return;
    post(
      methods[method]
        ? { id, result: await methods[method](params) }
        : { id, error: { code: -32601, message: "No such method" } },
    );
  };
}

if (import.meta.main) {
  const manners = process.argv.slice(2);
  if (process.env.PID_FILE) appendFileSync(process.env.PID_FILE, `${process.pid}\n`);
  if (manners.includes("stubborn")) process.on("SIGTERM", () => {}), setInterval(() => {}, 1000);
  while (process.env.GATE && !await Bun.file(process.env.GATE).exists()) await Bun.sleep(10);
  console.log("A banner that is not JSON");
  const take = testServer((message) => console.log(JSON.stringify(message)), manners);
  for await (const line of console) if (line) void take(JSON.parse(line));
}
