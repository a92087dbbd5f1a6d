import type { Command } from "./command.ts";

export const installCommands: Command[] = [];
