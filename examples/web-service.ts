// Answers questions about the code in this folder. POST a question with the printed token, and the answer streams back.
import { createRuntime } from "sharpclaw";

const runtime = createRuntime({ permissionMode: "readOnly", tools: ["Read", "Grep", "Glob"], maxTurns: 20 });
const token = crypto.randomUUID();

async function* answer(question: string): AsyncGenerator<string> {
  await using session = await runtime.open();
  for await (const event of session.stream(question)) {
    if (event.type === "delta" && event.kind === "text") yield event.text;
    if (event.type === "turn_end" && event.halt) yield `\n${event.halt.message}`;
  }
}

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  idleTimeout: 0,
  async fetch(request) {
    if (request.headers.get("authorization") !== `Bearer ${token}`) return new Response(null, { status: 401 });
    return new Response(answer(await request.text()), { headers: { "content-type": "text/plain; charset=utf-8" } });
  },
});
console.log(JSON.stringify({ url: server.url, token }));

process.on("SIGTERM", () => runtime.close().then(() => server.stop()));
