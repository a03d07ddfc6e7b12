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

/** The plan is scaled to fit, but to no less than `leastFit`, and then by `factor`. */
export interface Zoom {
  leastFit: number;
  factor: number;
}

export function Diagram(props: {
  graph: Graph;
  paces?: Paces;
  zoom: Zoom;
  chosen: string | null;
  onChoose: (operator: Operator | null) => void;
}): VNode {
  const { operators, bottleneck } = props.graph;
  const drawing = useMemo(() => drawPlan(operators), [shapeOf(operators)]);
  const viewport = useRef<HTMLDivElement>(null);
  const room = useSize(viewport);
  const fit = useRef(1);
  // The inspector takes room, and the plan must not shrink from under the pointer for that.
  if (props.chosen === null) {
    fit.current = Math.min(room.width / drawing.width, room.height / drawing.height, 1.1) * 0.99;
  }
  const scale = Math.max(fit.current, props.zoom.leastFit) * props.zoom.factor;
  useEffect(() => {
    viewport.current?.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: "nearest" });
  }, [props.chosen]);
  const size = `width:${drawing.width}px;height:${drawing.height}px`;
  return (
    <div ref={viewport} class="viewport">
      <div class="drawing" style={`${size};zoom:${scale}`}>
        <Backdrop drawing={drawing} />
        {operators.map((it) => (
          <button
            key={it.id}
            type="button"
            class={`operator ${roleOf(it)} ${it.id === bottleneck?.operator ? "slowest" : ""}`}
            style={placed(drawing.boxes.get(it.id))}
            title={it.text}
            aria-pressed={it.id === props.chosen}
            onClick={() => props.onChoose(it.id === props.chosen ? null : it)}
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
  const { kind, text, pin, counts } = operator;
  const detail = text.startsWith(kind) ? text.slice(kind.length).trim() : text;
  const given = counts && `${compact(counts.rows_out)} ${counts.rows_out === 1 ? "row" : "rows"}`;
  return (
    <>
      <span class="line">
        <b>{kind}</b>
        {counts ? (
          <em>{pace ? rate(pace.rowsOut) : given}</em>
        ) : (
          pin !== null && <small>#{pin}</small>
        )}
      </span>
      <span class="line">
        <code>{detail}</code>
        {counts?.queued_rows != null && <small>{compact(counts.queued_rows)} queued</small>}
      </span>
    </>
  );
}
