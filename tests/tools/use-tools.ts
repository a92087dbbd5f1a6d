import { textOf } from "../../src/protocol/message.ts";
import { editTool } from "../../src/tools/edit.ts";
import { globTool } from "../../src/tools/glob.ts";
import { grepTool } from "../../src/tools/grep.ts";
import { readTool } from "../../src/tools/read.ts";
import { writeTool } from "../../src/tools/write.ts";
import { makePlace } from "../support/place.ts";

/** Runs a prepared call as the loop does: what it throws becomes an error result. */
export async function runAction(prepare, context = {}) {
  try {
    const output = await prepare().run({ callId: "call", emit() {}, signal: new AbortController().signal, ...context });
    return { ...output, text: textOf(output.content) };
  } catch (error) {
    return { isError: true, text: error.message };
  }
}

/** The file tools in a scratch workspace, with no session around them. */
export function useFileTools(files = {}, { git = false, ...more } = {}) {
  const place = makePlace(files, { git });
  const seen = {};
  const scope = {
    cwd: place.cwd,
    userHome: place.home,
    env: place.env,
    seen: (path) => seen[path],
    isJustRead: () => false,
    mayShow: () => true,
    mask: (text) => text,
    room: () => 16_000,
    ...more,
  };
  const tools = [readTool, writeTool, editTool, grepTool, globTool].map((make) => make(scope));
  const prepare = (name, input) => tools.find((tool) => tool.name === name).prepare(input);
  async function use(name, input, context?) {
    const output = await runAction(() => prepare(name, input), context);
    if (output.seen) seen[output.seen.path] = output.seen.hash;
    return output;
  }
  const edit = (file_path, old_string, new_string, replace_all?) =>
    use("Edit", { file_path, old_string, new_string, replace_all });
  return { ...place, prepare, use, edit, say: async (name, input) => (await use(name, input)).text };
}
