import type { ObjectEntries } from "valibot";

/** The settings of one feature. */
export interface SettingsArea {
  entries: ObjectEntries;
  /** Keys that can neither run a program, widen rights nor redirect a model. All others wait for trust in a project. */
  harmless?: string[];
  /** Keys that mean something else in Claude Code's files, and are not taken from them. */
  ownOnly?: string[];
}
