// What a view shows in place of its content, or above it.

import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../api/client";

export function Empty(props: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{props.title}</strong>
      {props.children}
    </div>
  );
}

export function Loading({ children }: { children: string }): VNode {
  return (
    <div class="empty" role="status">
      <span class="spinner" />
      {children}
    </div>
  );
}

export function Notice(props: {
  tone: "good" | "warning" | "bad";
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`notice ${props.tone}`} role={props.tone === "bad" ? "alert" : "status"}>
      {props.children}
    </div>
  );
}

/** The server's messages may draw a line of SQL, so they keep their spaces. */
export function Refusal({ problem }: { problem?: Problem | string | null }): VNode | null {
  return problem ? (
    <Notice tone="bad">
      <pre>{typeof problem === "string" ? problem : problem.message}</pre>
    </Notice>
  ) : null;
}
