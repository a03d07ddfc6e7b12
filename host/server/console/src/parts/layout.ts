// Lays out boxes and arrows with dagre, for the plan and for the map of nodes.

import { Graph, type GraphLabel, layout, type Point } from "@dagrejs/dagre";
import type { Size } from "./size";

export type Box = Point & Size;

/** One with no size is a group, which takes the size of its children. */
export interface Shape {
  id: string;
  size?: Size;
  parent?: string;
}

export interface Arrow {
  from: string;
  to: string;
  labelSize?: Size;
}

export interface Drawing extends Size {
  /** By their top left corners. */
  boxes: Map<string, Box>;
  /** For each arrow, in order: an SVG path, and the middle of its label. */
  curves: { path: string; label: Point }[];
}

export function draw(shapes: Shape[], arrows: Arrow[], spacing: GraphLabel): Drawing {
  const graph = new Graph({ compound: true, multigraph: true }).setGraph({ ...spacing });
  for (const { id, size } of shapes) graph.setNode(id, { ...size });
  for (const { id, parent } of shapes) if (parent) graph.setParent(id, parent);
  arrows.forEach(({ from, to, labelSize }, at) => {
    graph.setEdge(from, to, { ...labelSize, labelpos: "c" }, String(at));
  });
  layout(graph);
  const boxes = shapes.map(({ id }): [string, Box] => {
    const { x, y, width, height } = graph.node(id);
    return [id, { x: x - width / 2, y: y - height / 2, width, height }];
  });
  const curves = arrows.map(({ from, to }, at) => {
    const { points, x = 0, y = 0 } = graph.edge(from, to, String(at));
    return { path: smooth(points), label: { x, y } };
  });
  const { width, height } = graph.graph();
  return { width, height, boxes: new Map(boxes), curves };
}

/** Rounds each corner of a line, from the middle of one leg to the middle of the next. */
function smooth(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const next = points[at + 1];
    if (at === 0 || !next) return `${at === 0 ? "M" : "L"}${x},${y}`;
    return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

/** The style that puts an element on a box. */
export function placed(box: Box | undefined): string {
  return box ? `left:${box.x}px;top:${box.y}px;width:${box.width}px;height:${box.height}px` : "";
}
