import { textOf } from "../../src/protocol/message.ts";

/** All the text of a request's messages. */
export const sent = (request) => request.messages.map(({ content }) => textOf(content)).join("\n");
export const markdown = (header, body = "BODY") => `---\n${header}\n---\n${body}`;
export const hook = (command, more = {}, matcher?) => [{ matcher, hooks: [{ type: "command", command, ...more }] }];
