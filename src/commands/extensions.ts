import type { Command } from "./command.ts";

export const extensionCommands: Command[] = [];
