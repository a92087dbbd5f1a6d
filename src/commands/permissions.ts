import type { Command } from "./command.ts";

export const permissionCommands: Command[] = [];
