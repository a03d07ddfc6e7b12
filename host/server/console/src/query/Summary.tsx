// A query's headline figures.

import type { VNode } from "preact";
import type { QueryDetails } from "../api/queries";
import { Facts, isSimulated, MeasuredTime } from "../parts/labels";
import { count, instant, rate, sum } from "../parts/units";
import type { Paces } from "../plan/paces";

export function Summary({ query, paces }: { query: QueryDetails; paces: Paces }): VNode {
  const { sources } = query;
  // A link is among them if it has had late rows, and its rows have been read once already.
  const links = query.links.map(({ id }) => `link ${id}`);
  const read = sum(sources.filter((it) => !links.includes(it.table)).map((it) => it.rows));
  const given = query.rows_out + sum(query.sinks.map((it) => it.rows));
  const flow = (rows: number, kinds: string[]): VNode => {
    const ends = query.graph.operators.filter((it) => kinds.includes(it.kind));
    const pace = sum(ends.map((it) => paces.get(it.id)?.rowsOut ?? 0));
    return (
      <>
        {count(rows)} {paces.size > 0 && <small>· {rate(pace)}</small>}
      </>
    );
  };
  const watermarks = sources.flatMap((it) => it.watermark_ms ?? []);
  const { count: batches, sum_seconds } = query.latency;
  const latency = batches > 0 && <MeasuredTime seconds={sum_seconds / batches} />;
  const isOffloaded = query.graph.operators.some((it) => !it.node && it.place === "fabric");
  const caveat = isOffloaded && isSimulated(query.device) ? ", with Verilator" : "";
  return (
    <Facts
      class="card summary"
      facts={[
        ["Rows in", flow(read, ["scan", "vision"])],
        ["Rows out", flow(given, ["result", "write"])],
        ["Waiting to be read", count(sum(sources.map((it) => it.backlog)))],
        [`Mean batch latency${caveat}`, latency || "–"],
        ["Watermark, UTC", watermarks.length > 0 ? instant(Math.min(...watermarks)) : "–"],
      ]}
    />
  );
}
