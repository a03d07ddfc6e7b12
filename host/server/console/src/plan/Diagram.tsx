// The laid-out plan. Operators are buttons, over groups and wires that are only drawn.

import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Graph, Operator } from "../api/queries";
import { Arrowhead } from "../parts/Arrowhead";
import { placed } from "../parts/layout";
import { useSize } from "../parts/size";
import { compact, rate } from "../parts/units";
import { drawPlan, type PlanDrawing, shapeOf } from "./drawing";
import type { Pace, Paces } from "./paces";

/** Below this, text cannot be read, and so a large plan scrolls. */
const LEAST_FIT = 0.72;

export function Diagram(props: {
  graph: Graph;
  paces?: Paces;
  zoom: number;
  chosen: string | null;
  onChoose: (id: string | null) => void;
}): VNode {
  const { operators, bottleneck } = props.graph;
  const drawing = useMemo(() => drawPlan(operators), [shapeOf(operators)]);
  const viewport = useRef<HTMLDivElement>(null);
  const room = useSize(viewport);
  const fit = useRef(1);
  // The inspector takes room, and the plan must not shrink from under the pointer for that.
  if (props.chosen === null) {
    const whole = Math.min(room.width / drawing.width, room.height / drawing.height, 1.1);
    fit.current = Math.max(whole * 0.99, LEAST_FIT);
  }
  useEffect(() => {
    viewport.current?.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }, [props.chosen]);
  const size = `width:${drawing.width}px;height:${drawing.height}px`;
  return (
    <div ref={viewport} class="viewport">
      <div class="drawing" style={`${size};zoom:${fit.current * props.zoom}`}>
        <Backdrop drawing={drawing} />
        {operators.map((it) => (
          <button
            key={it.id}
            type="button"
            class={`operator ${roleOf(it)} ${it.id === bottleneck?.operator ? "slowest" : ""}`}
            style={placed(drawing.boxes.get(it.id))}
            title={it.text}
            aria-pressed={it.id === props.chosen}
            onClick={() => props.onChoose(it.id === props.chosen ? null : it.id)}
          >
            <Face operator={it} pace={props.paces?.get(it.id)} />
          </button>
        ))}
      </div>
    </div>
  );
}

function roleOf({ place, kind }: Operator): string {
  return kind === "split-choose" || kind === "merge" ? "seam" : place;
}

function Backdrop({ drawing }: { drawing: PlanDrawing }): VNode {
  return (
    <>
      {drawing.groups.map(({ id, kind, title }) => (
        <div key={id} class={`group ${kind}`} style={placed(drawing.boxes.get(id))}>
          <span>{title}</span>
        </div>
      ))}
      <svg width={drawing.width} height={drawing.height} aria-hidden="true">
        <Arrowhead />
        {drawing.wires.map(({ kind }, at) => (
          <path key={at} class={`wire ${kind}`} d={drawing.curves[at]?.path} />
        ))}
      </svg>
    </>
  );
}

function Face({ operator, pace }: { operator: Operator; pace?: Pace }): VNode {
  const { kind, text, counts } = operator;
  const detail = text.startsWith(kind) ? text.slice(kind.length).trim() : text;
  return (
    <>
      <span class="heading">
        <b>{kind}</b>
        {counts?.queued_rows != null && <small>{compact(counts.queued_rows)} queued</small>}
        {counts && <em>{pace ? rate(pace.rowsOut) : `${compact(counts.rows_out)} rows`}</em>}
      </span>
      <code>{detail}</code>
    </>
  );
}
