// The map of sites, with what has been measured between them.

import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Link, Probe, SensorNode } from "../api/nodes";
import { Arrowhead } from "../parts/Arrowhead";
import { State, toneOf } from "../parts/labels";
import { type Arrow, draw, placed } from "../parts/layout";
import { useSize } from "../parts/size";
import { bytes, duration, plural, siteName } from "../parts/units";
import { devices } from "../shell/overview";
import { linkTo } from "../shell/route";

const SITE = { width: 190, height: 76 };
const LABEL = { width: 150, height: 40 };
const SPACING = { rankdir: "TB", ranksep: 44, nodesep: 36, marginx: 20, marginy: 20 } as const;
const LEAST_FIT = 0.85;

interface Path extends Arrow {
  state: string;
  probe?: Probe | null;
}

/** Each node has a path to the server, and to any site that takes its rows or gives it some. */
function pathsOf(nodes: SensorNode[], links: Link[]): Path[] {
  const paths = new Map<string, Path>();
  const keyOf = (...ends: string[]): string => ends.toSorted().join(" ");
  for (const { name, state, probes } of nodes.toReversed()) {
    const probe = probes.find((it) => it.peer === null);
    const path = { from: name, to: "server", state: state === "live" ? "up" : state, probe };
    paths.set(keyOf(name, "server"), path);
  }
  const known = new Set(["server", ...nodes.map((it) => it.name)]);
  for (const link of links) {
    const [from, to] = [siteName(link.from), siteName(link.to)];
    const isNews = !paths.has(keyOf(from, to)) || paths.get(keyOf(from, to))?.state === "ended";
    if (!isNews || !known.has(from) || !known.has(to)) continue;
    paths.set(keyOf(from, to), { from, to, state: link.state, probe: link.probe });
  }
  return [...paths.values()].map((path) => ({ ...path, labelSize: LABEL }));
}

export function Topology(props: { nodes: SensorNode[]; links: Link[]; chosen: string }): VNode {
  const paths = pathsOf(props.nodes, props.links);
  const sites = ["server", ...props.nodes.map((it) => it.name)].map((id) => ({ id, size: SITE }));
  const shape = JSON.stringify(paths.map((it) => [it.from, it.to]));
  const { width, height, boxes, curves } = useMemo(() => draw(sites, paths, SPACING), [shape]);
  const viewport = useRef<HTMLElement>(null);
  const room = useSize(viewport);
  const zoom = Math.max(Math.min(room.width / width, room.height / height, 1.25) * 0.99, LEAST_FIT);
  return (
    <section ref={viewport} class="viewport topology" aria-label="Map of nodes">
      <div class="drawing" style={`width:${width}px;height:${height}px;zoom:${zoom}`}>
        <svg width={width} height={height} aria-hidden="true">
          <Arrowhead />
          {paths.map(({ state }, at) => (
            <path key={at} class={`wire link ${toneOf(state)}`} d={curves[at]?.path} />
          ))}
        </svg>
        {props.nodes.map((node) => (
          <a
            key={node.name}
            class="place"
            href={linkTo("sensors", node.name)}
            aria-current={node.name === props.chosen}
            style={placed(boxes.get(node.name))}
          >
            <NodeFace node={node} />
          </a>
        ))}
        <div class="place server" style={placed(boxes.get("server"))}>
          <b>server</b>
          <small>{devices.value.map((it) => it.name).join(", ")}</small>
        </div>
        {curves.map(({ label: { x, y } }, at) => (
          <div key={at} class="measure" style={`left:${x}px;top:${y}px`}>
            <Measure {...(paths[at] as Path)} />
          </div>
        ))}
      </div>
    </section>
  );
}

function NodeFace({ node: { name, state, camera, device, queries } }: { node: SensorNode }): VNode {
  return (
    <>
      <span class="row">
        <b class="grows">{name}</b> <State state={state} />
      </span>
      <small>{camera ? `camera, ${camera.frame_rate.toFixed(0)} frames/s` : "no camera"}</small>
      <small>{`${device} · ${plural(queries.length, "fragment")}`}</small>
    </>
  );
}

function Measure({ state, probe }: Path): VNode {
  return (
    <>
      {probe && <b>{`${duration(probe.latency_seconds)} · ${bytes(probe.bytes_per_second)}/s`}</b>}
      <small>{`${state} · ${probe ? "measured" : "not yet measured"}`}</small>
    </>
  );
}
