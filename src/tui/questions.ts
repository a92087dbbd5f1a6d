import type { Answer, Choice, Question } from "../protocol/question.ts";
import type { Entry } from "../render/entry.ts";
import { type Desk, pick } from "./desk.ts";
import type { Field, Option } from "./surface.ts";
import { fold, linesOf, wrap } from "./views/layout.ts";
import { bold, dim, yellow } from "./views/style.ts";

type Approval = Extract<Question, { kind: "approval" }>;

/** An option that answers, at once or with a text that the user then writes. */
type Reply = Option & ({ answer: Answer } | { field: Field; answer(text: string): Answer });

/** Puts a question to the user. Resolves to nothing if they back out, or the signal aborts. */
export function ask(question: Question, desk: Desk, signal?: AbortSignal): Promise<Answer | undefined> {
  const refusal = (label: string, title: string): Reply => ({
    label,
    field: { title },
    answer: (reason) => ({ allow: false, reason: reason || undefined }),
  });
  const no: Reply = { label: "No", answer: { allow: false } };
  switch (question.kind) {
    case "approval": {
      const replies = [...allowances(question), no, refusal("No, and say why", "What should it do instead?")];
      // The start of a long command may have scrolled out of sight.
      const lines = String(question.input.command).split("\n").length;
      const title = `Allow this ${question.tool} call?${lines > 1 ? ` The command has ${lines} lines.` : ""}`;
      return decide(title, () => describe(question, desk.width), replies, desk, signal);
    }
    case "plan": {
      const replies = [
        { label: "Yes, go ahead", answer: { allow: true } },
        refusal("No, keep planning", "What should change?"),
      ];
      const plan: Entry = { kind: "output", text: question.plan, format: "markdown" };
      return decide("Carry out this plan?", () => [plan], replies, desk, signal);
    }
    case "confirm": {
      const details: Entry = { kind: "output", text: question.details.join("\n") };
      return decide(question.title, () => [details], [no, { label: "Yes", answer: { allow: true } }], desk, signal);
    }
    case "choices":
      return answerChoices(question.choices, desk, signal);
  }
}

/** What a question is about goes into the scrollback, where all of it can be read however long it is. */
async function decide(
  title: string,
  about: () => Entry[],
  options: Reply[],
  desk: Desk,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  for (let isFirst = true;; isFirst = false) {
    const introduce = isFirst ? (): void => about().forEach((entry) => desk.show(entry)) : undefined;
    const reply = await pick(desk, { title, options, unbidden: isFirst, introduce }, signal);
    if (!reply || !("field" in reply)) return reply?.answer;
    const text = await desk.enter(reply.field, signal);
    if (text !== undefined) return reply.answer(text);
  }
}

function allowances({ tool, rule, input }: Approval): Reply[] {
  const replies: Reply[] = [{ label: "Yes, once", answer: { allow: true } }];
  if (rule) {
    replies.push({ label: "Yes, for this session", detail: rule, answer: { allow: true, remember: "session" } });
    replies.push({ label: "Yes, always", detail: rule, answer: { allow: true, remember: "always" } });
  }
  if (tool === "Bash") {
    replies.push({
      label: "Edit the command first",
      field: { title: "The command to run", initial: String(input.command) },
      answer: (command) => command ? { allow: true, input: { ...input, command } } : { allow: false },
    });
  }
  return replies;
}

function describe({ tool, title, input, reason, preview }: Approval, width: number): Entry[] {
  // A Network question is about a connection that a running command wants to make.
  const command = /^(Bash|Network)$/.test(tool) && typeof input.command === "string" ? input.command : undefined;
  const [name, ...target] = linesOf(tool === "Bash" ? tool : `${tool}\n${title}`);
  const lines = [
    ...fold(`${bold(name ?? "")} ${target.join(" ")}`.trimEnd(), width, `${yellow("?")} `),
    ...linesOf(reason).flatMap((line) => wrap(dim(line), width, "  ")),
  ];
  const entries: Entry[] = [{ kind: "drawn", lines }];
  if (command !== undefined) entries.push({ kind: "output", text: command, format: "shell" });
  if (preview?.kind === "diff") entries.push({ kind: "output", text: preview.patch, format: "diff" });
  else if (preview && preview.text !== command) entries.push({ kind: "output", text: preview.text });
  else if (command === undefined && Object.values(input).some((value) => !title.includes(String(value)))) {
    entries.push({ kind: "output", text: JSON.stringify(input, null, 2) });
  }
  return entries;
}

async function answerChoices(choices: Choice[], desk: Desk, signal?: AbortSignal): Promise<Answer | undefined> {
  const chosen: string[] = [];
  for (let choice = choices[0], unbidden = true; choice; choice = choices[chosen.length], unbidden = false) {
    const { question: title, options: offered, multiSelect: multiple } = choice;
    const options = [...offered.map(({ label, description }) => ({ label, detail: description })), {
      label: "Something else",
    }];
    const picked = await desk.choose({ title, options, multiple, unbidden }, signal);
    if (!picked) return undefined;
    const own = picked.includes(offered.length) ? await desk.enter({ title }, signal) : "";
    const answer = [...picked.map((at) => offered[at]?.label), own].filter(Boolean).join(", ");
    if (own !== undefined && answer) chosen.push(answer);
  }
  return { allow: true, chosen };
}
