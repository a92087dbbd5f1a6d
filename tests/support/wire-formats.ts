// How a scripted reply looks in each wire format, and how a request of each is read back.

const sse = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
const plain = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? "[image]").join("\n");
const toolTurns = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => plain(content));
const systemTurn = ({ messages }) => messages[0]?.role === "system" ? messages[0].content : "";

function anthropicFrames({ number, thinking, pieces, calls, stop, usage }) {
  const blocks = calls.map(({ id, name, json }) => ({
    start: { type: "tool_use", id, name, input: {} },
    deltas: [json.slice(0, 5), json.slice(5)].map((partial_json) => ({ type: "input_json_delta", partial_json })),
  }));
  if (pieces.length) {
    blocks.unshift({ start: { type: "text", text: "" }, deltas: pieces.map((text) => ({ type: "text_delta", text })) });
  }
  if (thinking) {
    blocks.unshift({
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [{ type: "thinking_delta", thinking }, { type: "signature_delta", signature: `signed:${thinking}` }],
    });
  }
  const stop_reason = { length: "max_tokens", pause: "pause_turn", refusal: "refusal" }[stop] ??
    (calls.length ? "tool_use" : "end_turn");
  const counts = {
    input_tokens: usage.input,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
  };
  return sse([
    {
      type: "message_start",
      message: { id: `msg_${number}`, role: "assistant", content: [], usage: { ...counts, output_tokens: 1 } },
    },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output } },
    { type: "message_stop" },
  ]);
}

function responsesFrames({ thinking, text, pieces, calls, stop, usage }) {
  const done = (item) => ({ type: "response.output_item.done", item });
  const reasoning = { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: thinking }] };
  const message = { type: "message", id: "msg_1", role: "assistant", status: "completed", phase: "final_answer" };
  const reason = { length: "max_output_tokens", refusal: "content_filter" }[stop];
  const counts = {
    input_tokens: usage.input + usage.cacheRead + usage.cacheWrite,
    input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
    output_tokens: usage.output,
    total_tokens: usage.input + usage.cacheRead + usage.cacheWrite + usage.output,
  };
  return sse([
    { type: "response.created", response: {} },
    thinking && { type: "response.reasoning_summary_text.delta", delta: thinking },
    thinking && done({ ...reasoning, encrypted_content: `signed:${thinking}` }),
    text && { type: "response.output_item.added", item: { ...message, status: "in_progress", content: [] } },
    ...pieces.map((delta) => ({ type: "response.output_text.delta", delta })),
    text && done({ ...message, content: [{ type: "output_text", text, annotations: [] }] }),
    ...calls.map(({ id, name, json }) => done({ type: "function_call", call_id: id, name, arguments: json })),
    {
      type: reason ? "response.incomplete" : "response.completed",
      response: { id: "resp_1", usage: counts, incomplete_details: reason && { reason } },
    },
  ].filter(Boolean));
}

const chatFrame = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

function chatFrames({ thinking, pieces, calls, stop, usage }) {
  const counts = {
    prompt_tokens: usage.input + usage.cacheRead,
    prompt_tokens_details: { cached_tokens: usage.cacheRead },
    completion_tokens: usage.output,
  };
  return [
    chatFrame({ role: "assistant", reasoning_content: thinking }),
    ...pieces.map((content) => chatFrame({ content })),
    ...calls.flatMap(({ id, name, json }, index) => [
      chatFrame({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      chatFrame({ tool_calls: [{ index, function: { arguments: json } }] }),
    ]),
    chatFrame({}, { length: "length", refusal: "content_filter" }[stop] ?? (calls.length ? "tool_calls" : "stop")),
    `data: ${JSON.stringify({ choices: [], usage: counts })}\n\n`,
    "data: [DONE]\n\n",
  ];
}

function ollamaFrames({ thinking, pieces, calls, stop, usage }) {
  const messages = [
    { content: "", thinking },
    ...pieces.map((content) => ({ content })),
    ...calls.map(({ id, name, input }) => ({
      content: "",
      tool_calls: [{ id, function: { name, arguments: input } }],
    })),
  ];
  const last = {
    done: true,
    done_reason: stop === "length" ? "length" : "stop",
    prompt_eval_count: usage.input + usage.cacheRead,
    eval_count: usage.output,
  };
  return [...messages.map((message) => ({ message, done: false })), last].map((line) => `${JSON.stringify(line)}\n`);
}

export const WIRE_FORMATS = {
  "/v1/messages": {
    dialect: "anthropic",
    frames: anthropicFrames,
    system: ({ system = "" }) => plain(system),
    results: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_result")
        .map(({ content }) => plain(content)),
    failure: (message) => ({ type: "error", error: { type: "api_error", message } }),
  },
  "/v1/responses": {
    dialect: "responses",
    frames: responsesFrames,
    system: ({ instructions = "" }) => instructions,
    results: ({ input }) =>
      input.filter(({ type }) => type === "function_call_output").map(({ output }) => plain(output)),
    failure: (message) => ({ error: { message } }),
  },
  "/v1/chat/completions": {
    dialect: "chat",
    frames: chatFrames,
    system: systemTurn,
    results: toolTurns,
    failure: (message) => ({ error: { message } }),
  },
  "/api/chat": {
    dialect: "ollama",
    frames: ollamaFrames,
    system: systemTurn,
    results: toolTurns,
    failure: (error) => ({ error }),
  },
};
