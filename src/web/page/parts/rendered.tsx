import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { decorate } from "./decorate.ts";

/** The only place where the page sets HTML. Give it nothing but what a function of src/render/ returned. */
export function Rendered({ html, class: name = "", path }: { html: string; class?: string; path?: string }): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.innerHTML = html;
    decorate(element.current, path);
  }, [html]);
  return <div class={`rendered ${name}`} ref={element} />;
}
