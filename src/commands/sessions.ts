import type { Command } from "./command.ts";

export const sessionCommands: Command[] = [];
