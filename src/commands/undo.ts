import type { Command } from "./command.ts";

export const undoCommands: Command[] = [];
