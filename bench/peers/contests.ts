// The work that every agent is given. Each contest resolves to its figures, by name.
import { createRequire } from "node:module";
import { median } from "../numbers.ts";
import { PEERS } from "./agents.ts";
import { prepare } from "./contestant.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const moduleText = (file) =>
  times(20, (line) => `export const item${file}_${line} = lookUp(${line}, "key ${file}");\n`);

/** All that the model reads, in the order that a provider caches it. The marks for the cache are not read. */
function promptOf({ body }) {
  const parts = [body.tools, body.system ?? body.instructions ?? "", ...body.messages ?? body.input];
  return parts.map((part) => JSON.stringify(part, withoutMarks)).join("\n");
}

function withoutMarks(key, value) {
  if (key === "cache_control") return undefined;
  // To carry a mark, a text has to be written as a list of one block.
  const isOneText = key === "content" && value?.length === 1 && value[0].type === "text";
  return isOneText ? value[0].text : value;
}

export const CONTESTS = {
  async oneshot(agent) {
    const { countTokens } = createRequire(`${PEERS}/`)("gpt-tokenizer");
    const { firstRequestMs, ms, mib, requests } = await (await prepare(agent)).perform([]);
    return {
      "Start to first request, ms": firstRequestMs,
      "One-shot wall time, ms": ms,
      "One-shot peak memory, MiB": mib,
      "First request, tokens": countTokens(promptOf(requests[0])),
    };
  },

  async shell(agent) {
    // Only a shell that ran the command can turn the sum into the proof.
    const calls = times(30, (step) => agent.shell(`echo ran $((7000 + ${step})) | tee last-step.txt`));
    const { stepMs } = await (await prepare(agent)).perform(calls, { proof: "ran 7029" });
    return { "Shell step, ms": median(stepMs) };
  },

  async long(agent) {
    const files = Object.fromEntries(times(200, (file) => [`src/module${file}.ts`, moduleText(file).join("")]));
    const { place, perform } = await prepare(agent, files);
    const proof = "item199_19";
    const { stepMs, ms, mib, requests } = await perform(Object.keys(files).map(place.at).map(agent.read), { proof });
    const prompts = requests.map(promptOf);
    const resumed = agent.resume && await perform([], { command: agent.resume, proof });
    return {
      "Read step at 150 to 200, ms": median(stepMs.slice(150)),
      "200-step wall time, ms": ms,
      "200-step peak memory, MiB": mib,
      "200-step cache breaks": prompts.slice(1).filter((prompt, before) => !prompt.startsWith(prompts[before])).length,
      "Resume to first request, ms": resumed?.firstRequestMs,
    };
  },

  async stream(agent) {
    const { ms } = await (await prepare(agent)).perform([], { answer: "a line of prose\n".repeat(5000) });
    return { "20,000-delta answer wall time, ms": ms };
  },

  async terminal(agent) {
    return { "Start to first key shown, ms": agent.terminal && await (await prepare(agent)).firstKeyMs() };
  },
};
