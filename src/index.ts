export { runTurn } from "./loop/run-turn.ts";
export { defineTool } from "./protocol/define-tool.ts";
export { createRuntime } from "./runtime/create-runtime.ts";
