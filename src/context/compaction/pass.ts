import type { Rewrite } from "../../protocol/compaction.ts";
import type { Turn } from "../../protocol/extension.ts";
import type { Message } from "../../protocol/message.ts";
import type { Prompts } from "../prompts.ts";
import type { Save } from "./cut.ts";
import type { Gauge } from "./gauge.ts";
import type { Layout } from "./layout.ts";
import type { Archive } from "./transcript.ts";

/** One run through the stages. Together they break the provider's cache once. */
export interface Pass extends Layout {
  turn: Turn;
  gauge: Gauge;
  prompts: Prompts;
  space: number;
  save: Save;
  /** The messages before `recent` as the pass found them, pinned ones aside. */
  original: readonly Message[];
  /** The same as a file, written when first asked for. */
  archive(): Archive;
}

/** A stage that needs no model. It gets the messages before `recent`, as the earlier stages left them. */
export type Stage = (old: readonly Message[], pass: Pass) => Rewrite[];
