import type { VNode } from "preact";

/** The marker with which the style of a `wire` ends it. */
export function Arrowhead(): VNode {
  return (
    <marker
      id="arrowhead"
      markerUnits="userSpaceOnUse"
      markerWidth={7}
      markerHeight={8}
      refX={6.5}
      refY={4}
      orient="auto"
    >
      <path d="M0,0 7,4 0,8z" />
    </marker>
  );
}
