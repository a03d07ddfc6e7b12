import type { VNode } from "preact";
import type { Part } from "../api/comparison";
import { BasisLabel } from "../parts/labels";
import { duration } from "../parts/units";

export function Bars({ parts, side }: { parts: Part[]; side: "software" | "hardware" }): VNode {
  const longest = Math.max(...parts.map((it) => it.seconds.value), Number.MIN_VALUE);
  return (
    <ul class={`bars ${side}`}>
      {parts.map(({ part, seconds }, at) => (
        <li key={at}>
          <span title={part}>{part}</span>
          <i style={`width:${(100 * seconds.value) / longest}%`} />
          <b>{duration(seconds.value)}</b>
          <BasisLabel basis={seconds.basis} />
        </li>
      ))}
    </ul>
  );
}
