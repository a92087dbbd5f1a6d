import type { VNode } from "preact";
import type { Todo } from "../../../protocol/event.ts";

export function Todos({ todos }: { todos: Todo[] }): VNode | null {
  const next = todos.find(({ status }) => status === "in_progress") ?? todos.find(({ status }) => status === "pending");
  if (!next) return null;
  const done = todos.filter(({ status }) => status === "completed").length;
  return (
    <details class="todos">
      <summary>
        <progress value={done} max={todos.length} />
        <b>{done} of {todos.length}</b>
        <span>{next.status === "in_progress" && next.activeForm || next.content}</span>
      </summary>
      <ol>{todos.map(({ content, status }, index) => <li key={index} class={status}>{content}</li>)}</ol>
    </details>
  );
}
