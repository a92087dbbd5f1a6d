import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { plural, printable } from "../../../platform/text.ts";
import type { Answer, Choice, Question } from "../../../protocol/question.ts";
import { renderDiff } from "../../../render/diff.ts";
import { renderMarkdown } from "../../../render/markdown.ts";
import { Icon } from "../parts/icon.tsx";
import { Rendered } from "../parts/rendered.tsx";
import type { Feed } from "../state/feed.ts";
import { attempt } from "../state/toasts.ts";

/** A click or a key that was meant for something else must not answer a question that has just appeared. */
const ARMING_MS = 400;

type Approval = Extract<Question, { kind: "approval" }>;
type Answering = { answer(answer: Answer): void };

/** The first question that waits. */
export function Questions({ feed }: { feed: Feed }): VNode | null {
  const [first, ...others] = feed.info ? feed.view.questions : [];
  if (!first) return null;
  const answer = (answer: Answer): Promise<void> => attempt(() => feed.send({ type: "answer", id: first.id, answer }));
  return <Card key={first.id} question={first.question} others={others.length} answer={answer} />;
}

function Card({ question, others, answer }: { question: Question; others: number } & Answering): VNode {
  const [isArmed, setArmed] = useState(false);
  useEffect(() => void setTimeout(() => setArmed(true), ARMING_MS), []);
  return (
    <fieldset class="question" disabled={!isArmed} aria-label="A question for you">
      <h2 aria-live="assertive">
        <Icon name="shield" /> {headingOf(question)} {others > 0 && <small>{others} more</small>}
      </h2>
      <Body question={question} answer={answer} />
    </fieldset>
  );
}

function headingOf(question: Question): string {
  switch (question.kind) {
    case "approval":
      return `Allow this ${question.tool} call?`;
    case "plan":
      return "Carry out this plan?";
    case "confirm":
      return question.title;
    case "choices":
      return `The agent has ${plural(question.choices.length, "question")}`;
  }
}

function Body({ question, answer }: { question: Question } & Answering): VNode {
  switch (question.kind) {
    case "approval":
      return <ApprovalBody approval={question} answer={answer} />;
    case "choices":
      return <Choices choices={question.choices} answer={answer} />;
    case "plan":
      return (
        <>
          <Rendered class="about text" html={renderMarkdown(question.plan)} />
          <Verdict yes="Go ahead" no="Keep planning" why="What should change?" answer={answer} />
        </>
      );
    case "confirm":
      return (
        <>
          <pre class="about">{printable(question.details.join("\n"))}</pre>
          <Verdict yes="Yes" no="No" answer={answer} />
        </>
      );
  }
}

function ApprovalBody({ approval, answer }: { approval: Approval } & Answering): VNode {
  const { tool, title, input, reason, preview, rule } = approval;
  const [edited, setEdited] = useState<string>();
  // A Network question is about a connection that a running command wants to make.
  const command = /^(Bash|Network)$/.test(tool) && typeof input.command === "string" ? input.command : undefined;
  const text = command ?? (preview?.kind === "text" ? preview.text : JSON.stringify(input, null, 2));
  const lines = text.split("\n").length;
  const withEdit = (given: Answer): void =>
    answer(given.allow && edited !== undefined ? { allow: true, input: { ...input, command: edited } } : given);
  return (
    <>
      <p class="reason">
        {tool !== "Bash" && !reason.includes(title) && <code>{printable(title)}</code>}{" "}
        {printable(reason).split(/`([^`]+)`/).map((part, at) => at % 2 === 1 ? <code key={at}>{part}</code> : part)}
        {command && lines > 1 && ` The command has ${lines} lines.`}
      </p>
      {preview?.kind === "diff"
        ? <Rendered class="about" html={renderDiff(preview.patch)} path={preview.path} />
        : edited === undefined
        ? <pre class="about">{printable(text)}</pre>
        : (
          <textarea
            class="about"
            aria-label="Command"
            value={edited}
            onInput={(e) => setEdited(e.currentTarget.value)}
          />
        )}
      <Verdict yes="Allow" no="Deny" why="Deny with a reason…" answer={withEdit}>
        {tool === "Bash" && edited === undefined && (
          <button type="button" onClick={() => setEdited(command)}>Edit</button>
        )}
      </Verdict>
      {rule && edited === undefined && (
        <p class="remember">
          Allow <code>{printable(rule)}</code>
          <button type="button" onClick={() => answer({ allow: true, remember: "session" })}>for this session</button>
          <button type="button" onClick={() => answer({ allow: true, remember: "always" })}>always</button>
        </p>
      )}
    </>
  );
}

function Verdict(
  { yes, no, why, answer, children }:
    & { yes: string; no: string; why?: string; children?: ComponentChildren }
    & Answering,
): VNode {
  const [reason, setReason] = useState("");
  function refuse(event: Event): void {
    event.preventDefault();
    answer({ allow: false, reason: reason.trim() || undefined });
  }
  return (
    <form class="actions" onSubmit={refuse}>
      {why && (
        <input
          aria-label={why}
          placeholder={why}
          value={reason}
          onInput={(e) => setReason(e.currentTarget.value)}
        />
      )}
      {children}
      <button type="submit">{no}</button>
      <button type="button" class="primary yes" title="Ctrl+Enter" onClick={() => answer({ allow: true })}>
        {yes}
      </button>
    </form>
  );
}

function Choices({ choices, answer }: { choices: Choice[] } & Answering): VNode {
  const [chosen, setChosen] = useState(choices.map(() => ""));
  function read(form: HTMLFormElement): void {
    const fields = new FormData(form);
    setChosen(choices.map((_, at) => fields.getAll(`choice-${at}`).filter(Boolean).join(", ")));
  }
  function submit(event: Event): void {
    event.preventDefault();
    answer({ allow: true, chosen });
  }
  return (
    <form onInput={(event) => read(event.currentTarget)} onSubmit={submit}>
      <div class="choices">
        {choices.map(({ question, options, multiSelect }, at) => (
          <fieldset key={at}>
            <legend>{question}</legend>
            {options.map(({ label, description }) => (
              <label key={label}>
                <input type={multiSelect ? "checkbox" : "radio"} name={`choice-${at}`} value={label} />
                {label} <span>{description}</span>
              </label>
            ))}
            <input name={`choice-${at}`} aria-label="Something else" placeholder="Something else…" autocomplete="off" />
          </fieldset>
        ))}
      </div>
      <div class="actions">
        <button type="button" onClick={() => answer({ allow: false })}>Skip</button>
        <button type="submit" class="primary yes" disabled={!chosen.every(Boolean)}>Answer</button>
      </div>
    </form>
  );
}
