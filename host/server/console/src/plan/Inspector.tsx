// One operator: what it does, why it runs where it does, and its counts.

import type { ComponentChildren, VNode } from "preact";
import type { Operator } from "../api/queries";
import { CycleCount, Facts, MeasuredTime } from "../parts/labels";
import { count, percent, rate, siteName } from "../parts/units";
import { nodes } from "../shell/overview";
import { PinChoice, type Pinning } from "./PinChoice";
import type { Pace } from "./paces";

export function Inspector(props: {
  operator: Operator;
  pace?: Pace;
  pinning?: Pinning;
  close: () => void;
}): VNode {
  const { kind, text, node, place, device, reasons, notes, pin } = props.operator;
  const where = place === "fabric" ? `in the FPGA (${device})` : "in software";
  return (
    <section class="inspector" aria-label="Operator" tabIndex={0}>
      <div class="row">
        <h2>{kind}</h2>
        <span class="faint grows">{`on ${siteName(node)}, ${where}`}</span>
        <button type="button" class="small" onClick={props.close}>
          Close
        </button>
      </div>
      <code>{text}</code>
      <h3>Why here</h3>
      <ul aria-live="polite">
        {[...reasons, ...notes].map((line, at) => (
          <li key={line} class={at < reasons.length ? undefined : "faint"}>
            {line}
          </li>
        ))}
      </ul>
      <Facts facts={factsOf(props.operator, props.pace)} />
      {props.pinning && pin !== null && nodes.value.length > 0 && (
        <PinChoice pin={pin} {...props.pinning} />
      )}
    </section>
  );
}

function factsOf({ counts, device }: Operator, pace?: Pace): [string, ComponentChildren][] {
  if (!counts) return [];
  const { rows_in, rows_out, queued_rows, busy_seconds, busy_cycles, waited_seconds } = counts;
  return [
    ["Rows in", count(rows_in) + (pace ? ` · ${rate(pace.rowsIn)}` : "")],
    ["Rows out", count(rows_out) + (pace ? ` · ${rate(pace.rowsOut)}` : "")],
    ["Queued", queued_rows !== null && count(queued_rows)],
    ["Busy in all", busy_seconds !== null && <MeasuredTime seconds={busy_seconds} />],
    ["Busy now", pace?.busy != null && percent(pace.busy)],
    ["Busy cycles", busy_cycles !== null && <CycleCount cycles={busy_cycles} device={device} />],
    ["Waited", waited_seconds !== null && <MeasuredTime seconds={waited_seconds} />],
  ];
}
