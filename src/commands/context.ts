import type { Command } from "./command.ts";

export const contextCommands: Command[] = [];
