// Where a plan's sites, superboxes and operators go on the page.

import type { Operator } from "../api/queries";
import { type Arrow, type Drawing, draw, type Shape } from "../parts/layout";
import { siteName } from "../parts/units";

const OPERATOR = { width: 248, height: 44 };
const SPACING = { rankdir: "TB", ranksep: 22, nodesep: 20, marginx: 12, marginy: 12 } as const;

export interface Group extends Shape {
  kind: "site" | "superbox";
  title: string;
}

export interface Wire extends Arrow {
  /** `columns` within a superbox, `link` between sites, and otherwise `rows`. */
  kind: "rows" | "columns" | "link";
}

export interface PlanDrawing extends Drawing {
  groups: Group[];
  wires: Wire[];
}

/** The groups that an operator lies in, from the outside in. */
function groupsOf({ node, device, superbox }: Operator): Group[] {
  const title = `${siteName(node)} · ${device}`;
  const site: Group = { id: `site ${siteName(node)}`, kind: "site", title };
  if (superbox === null) return [site];
  const id = `superbox ${siteName(node)} ${superbox}`;
  return [site, { id, kind: "superbox", title: "superbox", parent: site.id }];
}

function wiresInto(reader: Operator, operators: Operator[]): Wire[] {
  return reader.inputs.flatMap((from): Wire[] => {
    const writer = operators.find((it) => it.id === from);
    if (!writer) return [];
    const isInFabric = writer.place === "fabric" || reader.place === "fabric";
    const kind = writer.node !== reader.node ? "link" : isInFabric ? "columns" : "rows";
    return [{ from, to: reader.id, kind }];
  });
}

/** All that the drawing depends on. Counts are not in it, so nothing moves as they change. */
export function shapeOf(operators: Operator[]): string {
  return JSON.stringify(operators.map((it) => [it.id, it.inputs, it.place, groupsOf(it)]));
}

export function drawPlan(operators: Operator[]): PlanDrawing {
  const groups = [...new Map(operators.flatMap(groupsOf).map((it) => [it.id, it])).values()];
  const boxes = operators.map((it) => {
    return { id: it.id, size: OPERATOR, parent: groupsOf(it).at(-1)?.id };
  });
  const wires = operators.flatMap((reader) => wiresInto(reader, operators));
  return { ...draw([...groups, ...boxes], wires, SPACING), groups, wires };
}
