// A plan's graph, with its bottleneck above and the chosen operator below.

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Graph, Operator } from "../api/queries";
import { Empty } from "../parts/states";
import { siteName } from "../parts/units";
import { Diagram, type Zoom } from "./Diagram";
import { Inspector } from "./Inspector";
import type { Pinning } from "./PinChoice";
import type { Paces } from "./paces";

const ZOOM_STEP = 1.25;

/** At first a large plan scrolls, as its text could not be read if it were whole. */
const LEGIBLE: Zoom = { leastFit: 0.8, factor: 1 };
const WHOLE: Zoom = { leastFit: 0.1, factor: 1 };

export function Plan(props: { graph: Graph; paces?: Paces; pinning?: Pinning }): VNode {
  const { graph, paces, pinning } = props;
  const root = useRef<HTMLElement>(null);
  const [choice, choose] = useState<Operator | null>(null);
  const [isWide, setWide] = useState(false);
  const [zoom, setZoom] = useState<Zoom>(LEGIBLE);
  if (graph.operators.length === 0) {
    return <Empty title="No plan yet">It shows once the query has started.</Empty>;
  }
  const chosen = choice && successorOf(choice, graph);
  const close = (): void => {
    root.current?.querySelector<HTMLElement>('.operator[aria-pressed="true"]')?.focus();
    choose(null);
  };
  const zoomBy = (factor: number): void =>
    setZoom({ ...zoom, factor: Math.min(Math.max(zoom.factor * factor, 0.25), 8) });
  return (
    <section
      ref={root}
      class={isWide ? "plan alone" : "plan"}
      aria-label="Plan graph"
      onKeyDown={({ key }) => key === "Escape" && close()}
    >
      <div class="bar">
        <Legend />
        <div class="joined">
          <button type="button" aria-label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)}>
            −
          </button>
          <button type="button" onClick={() => setZoom(WHOLE)}>
            Fit
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)}>
            +
          </button>
          <button type="button" aria-pressed={isWide} onClick={() => setWide(!isWide)}>
            Wide
          </button>
        </div>
      </div>
      <Diagram
        graph={graph}
        paces={paces}
        zoom={zoom}
        chosen={chosen?.id ?? null}
        onChoose={choose}
      />
      {chosen && (
        <Inspector operator={chosen} pace={paces?.get(chosen.id)} pinning={pinning} close={close} />
      )}
      <Bottleneck graph={graph} isLive={Boolean(paces?.size)} />
    </section>
  );
}

/** A move or a pin gives operators new ids, and the one that is chosen should stay so. */
function successorOf({ id, kind, pin }: Operator, { operators }: Graph): Operator | undefined {
  const alike = operators.filter((it) => it.kind === kind && it.pin === pin);
  return alike.find((it) => it.id === id) ?? (pin === null ? undefined : alike[0]);
}

function Legend(): VNode {
  return (
    <ul class="key">
      <li class="host">Software</li>
      <li class="seam">Split, merge</li>
      <li class="fabric">FPGA</li>
    </ul>
  );
}

function Bottleneck({ graph, isLive }: { graph: Graph; isLive: boolean }): VNode | null {
  const { operators, bottleneck } = graph;
  if (!bottleneck && !isLive) return null;
  const operator = operators.find((it) => it.id === bottleneck?.operator);
  return bottleneck && operator ? (
    <p class="bar foot bottleneck">
      <span>
        <b>{`Bottleneck: ${operator.kind} on ${siteName(operator.node)}`}</b> · {bottleneck.reason}
      </span>
    </p>
  ) : (
    <p class="bar foot faint">No bottleneck: nothing is near its limit.</p>
  );
}
