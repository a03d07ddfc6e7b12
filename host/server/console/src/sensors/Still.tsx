// One frame of a camera, on request, with its lanes and detections drawn over it.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Detection, Frame, Lane } from "../api/nodes";
import * as routes from "../api/routes";
import { useAction } from "../parts/requests";
import { Refusal } from "../parts/states";
import { count, instant, plural } from "../parts/units";

const ARROWS: Record<string, string> = { up: "↑", down: "↓", left: "←", right: "→" };

export function Still({ node }: { node: string }): VNode {
  const [frame, setFrame] = useState<Frame | null>(null);
  const { run, isBusy, problem } = useAction();
  const take = (): void => run(async (signal) => setFrame(await routes.frame(node, signal)));
  return (
    <>
      <div class="still">
        {frame ? <Picture frame={frame} /> : <p>A frame crosses the network only when you ask.</p>}
      </div>
      <div class="row">
        <span class="faint grows" role="status">
          {frame && `Frame ${count(frame.frame)} at ${instant(frame.time_ms)}: ${contents(frame)}`}
        </span>
        {isBusy && <span class="spinner" />}
        <button type="button" class="primary" onClick={take}>
          Take a still frame
        </button>
      </div>
      <Refusal problem={problem} />
    </>
  );
}

function contents({ lanes, detections }: Frame): string {
  return `${plural(lanes.length, "lane")}, ${plural(detections.length, "detection")}`;
}

function Picture({ frame }: { frame: Frame }): VNode {
  const { width, height } = frame;
  const letters = Math.max(width, height * 1.6) / 44;
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" font-size={letters}>
      <title>{`A still frame with ${contents(frame)}`}</title>
      <image href={`data:image/png;base64,${frame.png}`} width={width} height={height} />
      {frame.lanes.map((lane) => (
        <LaneMark key={lane.lane} lane={lane} letters={letters} />
      ))}
      {frame.detections.map((detection, at) => (
        <DetectionMark key={at} detection={detection} letters={letters} width={width} />
      ))}
    </svg>
  );
}

/** Its name stands at the lane's left or bottom end, as the road runs. */
function LaneMark({ lane, letters }: { lane: Lane; letters: number }): VNode {
  const [xs, ys] = [lane.outline.map(([x]) => x), lane.outline.map(([, y]) => y)];
  const span = (values: number[]): number => Math.max(...values) - Math.min(...values);
  const middle = (values: number[]): number => Math.min(...values) + span(values) / 2;
  const isAcross = span(xs) > span(ys);
  const end = isAcross ? Math.min(...xs) : Math.max(...ys);
  const edge = lane.outline.filter(([x, y]) => Math.abs((isAcross ? x : y) - end) < 1);
  const x = isAcross ? end + 1.5 * letters : middle(edge.map(([x]) => x));
  const y = isAcross ? middle(edge.map(([, y]) => y)) : end - letters;
  return (
    <g class="lane">
      <polygon points={lane.outline.join(" ")} />
      <text x={x} y={y}>{`${lane.lane} ${ARROWS[lane.direction ?? ""] ?? ""}`}</text>
    </g>
  );
}

function DetectionMark(props: { detection: Detection; letters: number; width: number }): VNode {
  const { x, y, width, height, id, size_class } = props.detection;
  const name = [id === null ? "" : `#${id}`, size_class ?? ""].join(" ").trim();
  const rightmost = props.width - name.length * props.letters * 0.6;
  const baseline = y > 1.4 * props.letters ? y - 0.4 * props.letters : y + height + props.letters;
  return (
    <g class="detection">
      <rect x={x} y={y} width={width} height={height} />
      <text x={Math.min(x, rightmost)} y={baseline}>
        {name}
      </text>
    </g>
  );
}
